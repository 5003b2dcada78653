-- A samples table with the lines as they were loaded. Its condition is chosen.sql.
SELECT
    time, host, comm, pid, tid, cpu, event, cost, samples,
    build_ids, offsets, objects, names, symbol_offsets, marks, stack_end,
    last_comm, process_comm, event_index, event_group
FROM hotlens.samples
WHERE $chosen
ORDER BY time, host, tid, event
FORMAT TabSeparatedWithNames
