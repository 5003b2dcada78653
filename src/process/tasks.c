#include "process/tasks.h"

/* The links are indexes. The first branch is the root, which is no task, so 0 also stands for none. */
typedef struct {
    Task task;
    uint32_t parent, first_child, last_child, next_sibling;
} Branch;

typedef struct {
    GArray *branches;
    GHashTable *by_tid; /* the index of the latest task with that id */
} Tree;

static Branch *branch_at(const Tree *tree, uint32_t index)
{
    return &g_array_index(tree->branches, Branch, index);
}

static uint32_t find(const Tree *tree, uint32_t tid)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(tree->by_tid, GUINT_TO_POINTER(tid)));
}

static uint32_t add(Tree *tree, uint32_t pid, uint32_t tid, uint32_t parent_index)
{
    const uint32_t index = tree->branches->len;
    Branch *parent = branch_at(tree, parent_index);
    *(parent->last_child ? &branch_at(tree, parent->last_child)->next_sibling : &parent->first_child) = index;
    parent->last_child = index;
    const Branch branch = {
        .task = {pid, tid, parent->task.tid, parent->task.depth + (parent_index != 0), .end = UINT32_MAX},
        .parent = parent_index};
    g_array_append_val(tree->branches, branch);
    g_hash_table_insert(tree->by_tid, GUINT_TO_POINTER(tid), GUINT_TO_POINTER(index));
    return index;
}

static uint32_t find_or_add(Tree *tree, uint32_t pid, uint32_t tid)
{
    const uint32_t index = find(tree, tid);
    return index ? index : add(tree, pid, tid, 0);
}

static void apply(Tree *tree, const SideBand *record, const Machine *machine)
{
    if (record->kind == SIDE_BAND_KERNEL_CODE || record->pid == UINT32_MAX)
        return;
    if (record->kind != SIDE_BAND_FORK) {
        find_or_add(tree, record->pid, record->tid);
        return;
    }
    const uint32_t parent = find_or_add(tree, record->parent.pid, record->parent.tid);
    const uint32_t namesake = find(tree, record->tid);
    if (namesake)
        branch_at(tree, namesake)->task.end = machine_epoch_at(machine, record->instant).epoch;
    add(tree, record->pid, record->tid, parent);
}

GArray *tasks_list(const Recording *recording, Machine *machine)
{
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    g_autoptr(GHashTable) by_tid = g_hash_table_new(NULL, NULL);
    Tree tree = {branches, by_tid};
    g_array_append_val(branches, ((Branch){.task.tid = UINT32_MAX}));
    for (size_t i = 0; i < recording->side_band->len; i++)
        apply(&tree, &g_array_index(recording->side_band, SideBand, i), machine);

    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    for (uint32_t index = branch_at(&tree, 0)->first_child; index;) {
        const Branch *branch = branch_at(&tree, index);
        Task task = branch->task;
        task.end = MIN(task.end, machine->instants->len);
        task.state = machine_thread_at(machine, task.pid, task.tid, task.end);
        g_array_append_val(tasks, task);
        index = branch->first_child;
        for (; !index && branch != branch_at(&tree, 0); branch = branch_at(&tree, branch->parent))
            index = branch->next_sibling;
    }
    return tasks;
}

GArray *task_mappings(const Task *task)
{
    GArray *mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    for (uint64_t address = 0; task->state.space;) {
        const AddressRange range = address_space_find(task->state.space, address, task->end);
        Mapping *last = mappings->len ? &g_array_index(mappings, Mapping, mappings->len - 1) : NULL;
        const Mapping *found = range.mapping && range.mapping->object ? range.mapping : NULL;
        if (found && last && last->end == address && last->object == found->object &&
            last->bias == found->bias)
            last->end = range.last + 1;
        else if (found)
            g_array_append_val(
                mappings, ((Mapping){address, range.last + 1, found->bias, found->object, found->since}));
        if (range.last == UINT64_MAX)
            break;
        address = range.last + 1;
    }
    return mappings;
}
