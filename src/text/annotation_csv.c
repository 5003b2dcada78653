#include "text/annotation.h"

#include "annotate/columns.h"
#include "base/csv.h"
#include "base/text.h"

static void begin_row(Csv *csv, const Annotation *annotation, const Subject *subject, uint32_t event,
                      const Costs *costs)
{
    csv_text(csv, annotation->profile->events[event].name);
    csv_text(csv, subject->name);
    csv_text(csv, subject->object->name);
    text_append_decimal(csv_number(csv), costs->self[event].samples);
    GString *inclusive = csv_number(csv);
    if (annotation->profile->events[event].has_stacks)
        text_append_decimal(inclusive, costs->inclusive[event].samples);
}

static void write_place(Csv *csv, const char *file, uint32_t line)
{
    csv_text(csv, file ? file : "");
    GString *number = csv_number(csv);
    if (line)
        text_append_decimal(number, line);
}

static void write_instructions(Csv *csv, const Annotation *annotation, const Subject *subject, uint32_t event)
{
    for (uint32_t i = 0; i < subject->instruction_count; i++) {
        const AnnotatedInstruction *instruction = &subject->instructions[i];
        const SourceFrame frame =
            instruction->source.count ? instruction->source.frames[0] : (SourceFrame){0};
        begin_row(csv, annotation, subject, event, &instruction->costs);
        write_place(csv, frame.file, frame.line);
        text_append_hex(g_string_append(csv_number(csv), "0x"), instruction->code->address, 1);
        csv_text(csv, instruction->code->text);
        csv_end_row(csv);
    }
}

static void write_lines(Csv *csv, const Annotation *annotation, const Subject *subject, uint32_t event)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const AnnotatedFile *file = subject->files; file < subject->files + subject->file_count; file++) {
        for (const AnnotatedLine *line = file->lines; line < file->lines + file->line_count; line++) {
            begin_row(csv, annotation, subject, event, &line->costs);
            write_place(csv, line->file, line->number);
            csv_text(csv, "");
            listing_append_source(g_string_truncate(text, 0), file, line->number);
            csv_text(csv, text->str);
            csv_end_row(csv);
        }
    }
}

static void write_unplaced(Csv *csv, const Annotation *annotation, const Subject *subject, uint32_t event)
{
    if (!subject->unplaced.inclusive[event].samples)
        return;
    begin_row(csv, annotation, subject, event, &subject->unplaced);
    write_place(csv, NULL, 0);
    csv_text(csv, "");
    csv_text(csv, "unplaced");
    csv_end_row(csv);
}

bool annotation_write_csv(const Annotation *annotation, const ListingStyle *style, Output *output,
                          GError **error)
{
    Csv csv = {output->text, false};
    g_string_append(output->text, "event,symbol,dso,self,inclusive,file,line,address,text");
    csv_end_row(&csv);
    g_autoptr(GArray) events = annotation_events(annotation);
    for (const Subject *subject = annotation->subjects;
         subject < annotation->subjects + annotation->subject_count; subject++) {
        const bool by_line = style->listing.layout == LAYOUT_SOURCE || !subject->instruction_count;
        for (size_t i = 0; i < events->len; i++) {
            write_unplaced(&csv, annotation, subject, g_array_index(events, uint32_t, i));
            (by_line ? write_lines : write_instructions)(&csv, annotation, subject,
                                                         g_array_index(events, uint32_t, i));
        }
        output_drain(output);
    }
    return true;
}
