#include "code/objdump.h"

#include "arch/mnemonics.h"
#include "base/error.h"
#include "binary/elf_image.h"

#include <inttypes.h>

typedef struct {
    Decoded decoded;
    char text[];
} Line;

/* A direct branch ends in "1f4 <name+0x8>". RISC-V has that in a comment, for the second of a pair. */
static void take_target(char *text, Decoded *decoded)
{
    char *name = strstr(text, " <"), *number = name;
    while (number && number > text && g_ascii_isalnum(number[-1]))
        number--;
    if (number == name || number - text < 2)
        return;
    const bool is_branch = decoded->kind == INSTRUCTION_CALL || decoded->kind == INSTRUCTION_JUMP;
    if (!is_branch)
        return;
    decoded->target_kind = TARGET_CODE;
    decoded->target = g_ascii_strtoull(number, NULL, 16);
    *number = '\0';
    g_strchomp(text);
}

/* Such as "  1f4:\t41 11 \taddi\tsp,sp,-16". The bytes may be grouped in any way. */
static void add_line(GHashTable *lines, unsigned machine, char *text)
{
    char *at;
    const uint64_t address = g_ascii_strtoull(text, &at, 16);
    if (at == text || *at != ':' || !at[1])
        return;
    size_t digits = 0;
    for (at += 2; g_ascii_isxdigit(*at) || *at == ' '; at++)
        digits += *at != ' ';
    if (*at != '\t' || digits < 2 || digits / 2 > UINT8_MAX)
        return;
    g_strstrip(g_strdelimit(at, "\t", ' '));
    Line *line = g_malloc0(sizeof(Line) + strlen(at) + 1);
    g_strlcpy(line->text, at, strlen(at) + 1);
    const size_t mnemonic_length = strcspn(at, " ");
    if (at[mnemonic_length])
        g_strchug(line->text + mnemonic_length + 1);
    line->decoded = (Decoded){.size = digits / 2, .mnemonic_length = MIN(mnemonic_length, UINT8_MAX)};
    mnemonic_classify(machine, line->text, &line->decoded);
    take_target(line->text, &line->decoded);
    if (*at == '<' || *at == '.')
        line->decoded.kind = INSTRUCTION_BYTES;
    g_hash_table_insert(lines, GSIZE_TO_POINTER(address), line);
}

static char *code_path(Binary *binary)
{
    g_autoptr(GPtrArray) files = binary_files(binary);
    for (size_t i = 0; i < files->len; i++) {
        const BinaryFile *file = files->pdata[i];
        if (file->role == FILE_CODE && file->path)
            return g_canonicalize_filename(file->path, NULL); /* so that it cannot pass for an option */
    }
    return NULL;
}

static bool read_lines(GHashTable *lines, const char *program, Binary *binary, const Symbol *function,
                       GError **error)
{
    g_autofree char *path = code_path(binary);
    g_autoptr(Elf) elf = binary_open_elf(binary, ELF_CODE);
    GElf_Ehdr header;
    if (!path || !gelf_getehdr(elf, &header))
        return fail(error, "--objdump needs an ELF file, and there is none; use report for its cost");
    g_autofree char *start = g_strdup_printf("--start-address=0x%" PRIx64, function->start);
    g_autofree char *stop = g_strdup_printf("--stop-address=0x%" PRIx64, function->start + function->size);
    const char *arguments[] = {program, "-d", "-z", "-w", start, stop, path, NULL};
    g_autofree char *listing = NULL, *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &listing, &complaint,
                      &status, &cause))
        return fail(error, "%s; give --objdump the path of a program", cause->message);
    g_auto(GStrv) texts = g_strsplit(listing, "\n", -1);
    for (char **text = texts; *text; text++)
        add_line(lines, header.e_machine, *text);
    if (status == 0 && g_hash_table_size(lines))
        return true;
    g_strstrip(g_strdelimit(complaint, "\n", ' '));
    return fail(error, "%s failed (%s); give --objdump one for this architecture", program,
                *complaint ? complaint : "no instructions");
}

void *objdump_run(const char *program, Binary *binary, const Symbol *function, GError **error)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return read_lines(lines, program, binary, function, error) ? g_steal_pointer(&lines) : NULL;
}

static void close_lines(void *state)
{
    g_hash_table_unref(state);
}

static bool decode(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    const Line *line = g_hash_table_lookup(state, GSIZE_TO_POINTER(address));
    if (!line || line->decoded.size > bytes.size)
        return false;
    *decoded = line->decoded;
    if (text)
        g_string_assign(text, line->text);
    return true;
}

const Decoder objdump_decoder = {.unit = 1, .close = close_lines, .decode = decode};
