#include "binary/line_table.h"

#include <dwarf.h>

typedef struct {
    const char *name;
    uint64_t folder;
    const uint8_t *md5;
    const char *path; /* made on first use */
} FileEntry;

struct LineTable {
    TextPool *texts;
    DebugSections *sections;
    const char *compilation_folder;
    GArray *folders, *files; /* of FileEntry */
    bool is_damaged;

    unsigned version, offset_size;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    bool starts_as_statement;
    Bytes operand_counts;
    Cursor program;
};

static const char *string_at(DebugSections *sections, DebugSection section, uint64_t offset)
{
    const Bytes strings = debug_section(sections, section);
    return offset < strings.size ? (const char *)strings.data + offset : NULL;
}

/* Reads one field of a DWARF 5 entry, as a name or as a number. */
static FileEntry read_field(LineTable *table, Cursor *header, uint64_t form)
{
    switch (form) {
    case DW_FORM_string:
        return (FileEntry){.name = cursor_string(header)};
    case DW_FORM_line_strp:
    case DW_FORM_strp:
        return (FileEntry){.name =
                               string_at(table->sections, form == DW_FORM_strp ? DEBUG_STR : DEBUG_LINE_STR,
                                         cursor_unsigned(header, table->offset_size))};
    case DW_FORM_udata:
        return (FileEntry){.folder = cursor_uleb128(header)};
    case DW_FORM_data1:
        return (FileEntry){.folder = cursor_u8(header)};
    case DW_FORM_data2:
        return (FileEntry){.folder = cursor_u16(header)};
    case DW_FORM_data4:
        return (FileEntry){.folder = cursor_u32(header)};
    case DW_FORM_data8:
        return (FileEntry){.folder = cursor_u64(header)};
    case DW_FORM_data16:
        return (FileEntry){.md5 = cursor_array(header, 16, 1).data};
    default:
        cursor_take(header, form == DW_FORM_block ? cursor_uleb128(header) : UINT64_MAX);
        return (FileEntry){0};
    }
}

static void read_described_entries(LineTable *table, Cursor *header, GArray *entries)
{
    const unsigned fields = cursor_u8(header);
    const Cursor formats = *header;
    for (unsigned i = 0; i < 2 * fields; i++)
        cursor_uleb128(header);
    for (uint64_t left = cursor_uleb128(header); left && fields && !header->overrun; left--) {
        FileEntry entry = {0};
        Cursor format = formats;
        for (unsigned i = 0; i < fields; i++) {
            const uint64_t meaning = cursor_uleb128(&format);
            const FileEntry field = read_field(table, header, cursor_uleb128(&format));
            if (meaning == DW_LNCT_path)
                entry.name = field.name;
            else if (meaning == DW_LNCT_directory_index)
                entry.folder = field.folder;
            else if (meaning == DW_LNCT_MD5 && field.md5 && load_u64(field.md5, false)) /* zeros for none */
                entry.md5 = field.md5;
        }
        g_array_append_val(entries, entry);
    }
}

/* Before DWARF 5, both lists count from 1. */
static void read_fixed_entries(Cursor *header, GArray *entries, bool are_files)
{
    g_array_set_size(entries, 1);
    for (FileEntry entry = {0}; *(entry.name = cursor_string(header));) {
        if (are_files) {
            entry.folder = cursor_uleb128(header);
            cursor_uleb128(header); /* time */
            cursor_uleb128(header); /* size */
        }
        g_array_append_val(entries, entry);
    }
}

static Cursor take_part(Cursor *cursor, uint64_t size)
{
    return cursor_over(cursor_array(cursor, size, 1), cursor->swapped);
}

static bool read_header(LineTable *table, uint64_t offset)
{
    Cursor section =
        cursor_over(debug_section(table->sections, DEBUG_LINE), debug_sections_swapped(table->sections));
    cursor_take(&section, offset);
    const uint32_t length = cursor_u32(&section);
    table->offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
    Cursor whole = take_part(&section, table->offset_size == 8 ? cursor_u64(&section) : length);
    table->version = cursor_u16(&whole);
    cursor_take(&whole, table->version >= 5 ? 2 : 0); /* the sizes of an address and of a segment */
    Cursor header = take_part(&whole, cursor_unsigned(&whole, table->offset_size));
    table->instruction_size = cursor_u8(&header);
    cursor_take(&header, table->version >= 4 ? 1 : 0); /* operations per instruction */
    table->starts_as_statement = cursor_u8(&header);
    table->line_base = (int8_t)cursor_u8(&header);
    table->line_range = cursor_u8(&header);
    table->opcode_base = cursor_u8(&header);
    table->operand_counts = cursor_array(&header, table->opcode_base - 1ULL, 1);
    if (table->version >= 5) {
        read_described_entries(table, &header, table->folders);
        read_described_entries(table, &header, table->files);
    } else {
        read_fixed_entries(&header, table->folders, false);
        read_fixed_entries(&header, table->files, true);
    }
    if (header.overrun || table->version < 2 || table->version > 5 || !table->line_range)
        return false;
    table->program = whole;
    return true;
}

LineTable *line_table_open(DebugUnit *unit)
{
    LineTable *table = g_new0(LineTable, 1);
    table->texts = unit->texts;
    table->sections = unit->sections;
    table->compilation_folder = entry_string(&unit->head, DW_AT_comp_dir);
    table->folders = g_array_new(false, true, sizeof(FileEntry));
    table->files = g_array_new(false, true, sizeof(FileEntry));
    table->is_damaged = dwarf_hasattr(&unit->head, DW_AT_stmt_list) &&
                        !read_header(table, entry_number(&unit->head, DW_AT_stmt_list, UINT64_MAX));
    if (table->is_damaged)
        g_array_set_size(table->files, 0);
    return table;
}

void line_table_free(LineTable *table)
{
    g_array_unref(table->folders);
    g_array_unref(table->files);
    g_free(table);
}

/* Goes on from the folder in `path`. Leading ".." are resolved, so that a header has one name from whichever
 * folder it was included. Any others stay, since compilers do write them after symbolic links. */
static void follow(GString *path, const char *step)
{
    if (!step || !*step)
        return;
    if (*step == '/')
        g_string_truncate(path, 0);
    while (path->len && *step == '.') {
        const char *slash = strrchr(path->str, '/');
        const size_t dots = step[1] == '.' ? 2 : 1;
        if ((step[dots] && step[dots] != '/') || (dots == 2 && (!slash || slash[1] == '.' || !slash[1])))
            break;
        if (dots == 2)
            g_string_truncate(path, MAX(slash - path->str, 1));
        step += dots + strspn(step + dots, "/");
    }
    if (*step && path->len && path->str[path->len - 1] != '/')
        g_string_append_c(path, '/');
    g_string_append(path, step);
}

const char *line_table_file(LineTable *table, uint64_t file)
{
    FileEntry *entry = file < table->files->len ? &g_array_index(table->files, FileEntry, file) : NULL;
    if (!entry || !entry->name)
        return NULL;
    if (!entry->path) {
        const GArray *folders = table->folders;
        const char *first = folders->len ? g_array_index(folders, FileEntry, 0).name : NULL;
        g_autoptr(GString) path = g_string_new(first && *first ? first : table->compilation_folder);
        if (entry->folder && entry->folder < folders->len)
            follow(path, g_array_index(folders, FileEntry, entry->folder).name);
        follow(path, entry->name);
        entry->path = text_pool_add(table->texts, path->str);
    }
    return entry->path;
}

uint64_t line_table_file_count(const LineTable *table)
{
    return table->files->len;
}

const char *line_table_file_name(const LineTable *table, uint64_t file)
{
    const char *name = g_array_index(table->files, FileEntry, file).name;
    return name ? name : "";
}

const char *line_table_used_file(const LineTable *table, uint64_t file, const uint8_t **md5)
{
    const FileEntry *entry = &g_array_index(table->files, FileEntry, file);
    *md5 = entry->md5;
    return entry->path;
}

typedef struct {
    const SortItem *wanted;
    size_t count;
    LineRow *rows;
    uint64_t code_start;
    RowVisitor *visit; /* or NULL */
    void *context;

    uint64_t address; /* the machine's registers */
    LineRow row;
    bool is_statement_negated;

    bool is_in_sequence;
    uint64_t last_address; /* of the sequence's last row, which holds until the next */
    LineRow last_row;
    size_t next; /* the first wanted address from `last_address` on */
    bool is_discarded;
} Machine;

static inline void emit_row(const LineTable *table, Machine *machine)
{
    if (machine->visit && table->starts_as_statement != machine->is_statement_negated)
        machine->visit(machine->context, machine->row);
    if (!machine->is_in_sequence || machine->address < machine->last_address) {
        machine->is_discarded =
            (machine->is_in_sequence && machine->is_discarded) || machine->address < machine->code_start;
        machine->next = machine->is_discarded
                            ? machine->count
                            : first_key_from(machine->wanted, machine->count, machine->address);
        machine->is_in_sequence = true;
    }
    for (; machine->next < machine->count && machine->wanted[machine->next].key < machine->address;
         machine->next++)
        if (!machine->rows[machine->next].is_found)
            machine->rows[machine->next] = machine->last_row;
    machine->last_address = machine->address;
    machine->last_row = machine->row;
}

static void start_sequence(Machine *machine)
{
    machine->address = 0;
    machine->row = (LineRow){.file = 1, .line = 1, .is_found = true};
    machine->is_in_sequence = machine->is_statement_negated = false;
}

static void run_extended(const LineTable *table, Machine *machine, Cursor operation)
{
    const uint8_t opcode = cursor_u8(&operation);
    if (opcode == DW_LNE_end_sequence) {
        emit_row(table, machine);
        start_sequence(machine);
    } else if (opcode == DW_LNE_set_address) {
        machine->address = cursor_unsigned(&operation, cursor_left(&operation));
    }
}

static inline void run_standard(const LineTable *table, Machine *machine, Cursor *program, uint8_t opcode)
{
    switch (opcode) {
    case 0:
        run_extended(table, machine, take_part(program, cursor_uleb128(program)));
        break;
    case DW_LNS_copy:
        emit_row(table, machine);
        break;
    case DW_LNS_advance_pc:
        machine->address += cursor_uleb128(program) * table->instruction_size;
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)cursor_sleb128(program);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)cursor_uleb128(program);
        break;
    case DW_LNS_negate_stmt:
        machine->is_statement_negated = !machine->is_statement_negated;
        break;
    case DW_LNS_const_add_pc:
        machine->address +=
            (uint64_t)((UINT8_MAX - table->opcode_base) / table->line_range) * table->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->address += cursor_u16(program);
        break;
    default:
        for (unsigned left = table->operand_counts.data[opcode - 1]; left; left--)
            cursor_uleb128(program);
    }
}

static bool run_program(const LineTable *table, Machine machine)
{
    machine.code_start = debug_sections_code_start(table->sections);
    start_sequence(&machine);
    Cursor program = table->program;
    while (cursor_left(&program)) {
        const uint8_t opcode = cursor_u8(&program);
        if (opcode < table->opcode_base) {
            run_standard(table, &machine, &program, opcode);
            continue;
        }
        const uint8_t special = opcode - table->opcode_base;
        machine.address += (uint64_t)(special / table->line_range) * table->instruction_size;
        machine.row.line += (uint32_t)(table->line_base + special % table->line_range);
        emit_row(table, &machine);
    }
    return !table->is_damaged && !program.overrun && !machine.is_in_sequence;
}

bool line_table_find(const LineTable *table, const SortItem *wanted, size_t count, LineRow *rows)
{
    return run_program(table, (Machine){.wanted = wanted, .count = count, .rows = rows});
}

void line_table_visit_statements(const LineTable *table, RowVisitor *visit, void *context)
{
    run_program(table, (Machine){.visit = visit, .context = context});
}
