#include "text/data_types.h"

#include "annotate/type_listing.h"
#include "base/csv.h"
#include "base/text.h"

static void write_listing(Csv *csv, const TypeListing *listing)
{
    for (size_t i = 0; i < listing->rows->len; i++) {
        const FieldRow *row = type_listing_row(listing, i);
        if (!row->type)
            continue;
        const Cost cost = field_cost(row, *listing->events);
        const uint64_t numbers[] = {row->depth, row->offset, row->size, cost.samples, cost.period};
        csv_text(csv, listing->types->profile->events[*listing->events].name);
        csv_text(csv, listing->sampled->type->name);
        csv_text(csv, listing->sampled->object->name);
        csv_text(csv, row->member && row->member->name ? row->member->name : "");
        csv_text(csv, row->type->name);
        for (size_t number = 0; number < G_N_ELEMENTS(numbers); number++)
            text_append_decimal(csv_number(csv), numbers[number]);
        csv_end_row(csv);
    }
}

void data_types_write_csv(const TypeProfile *types, const TypeStyle *style, Output *output)
{
    Csv csv = {output->text, false};
    g_string_append(output->text, "event,type,dso,field,field_type,depth,offset,size,samples,period");
    csv_end_row(&csv);
    for (size_t i = 0; i < types->events->len; i++) {
        const uint32_t *event = &g_array_index(types->events, uint32_t, i);
        g_autoptr(GPtrArray) order = types_by_heat(types, event, 1);
        for (size_t type = 0; type < order->len; type++) {
            g_autoptr(TypeListing) listing = type_listing_new(types, order->pdata[type], event, 1, false);
            write_listing(&csv, listing);
            output_drain(output);
        }
    }
}
