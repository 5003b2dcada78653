-- A samples table with a line for each host, thread name, event and stack. Its condition is chosen.sql.
SELECT
    host, comm, event, sum(cost) AS cost, sum(samples) AS samples,
    build_ids, offsets, objects, names, symbol_offsets, marks, stack_end
FROM hotlens.samples
WHERE $chosen
GROUP BY host, comm, event, build_ids, offsets, objects, names, symbol_offsets, marks, stack_end
ORDER BY host, event, cost DESC, comm, objects, offsets
FORMAT TabSeparatedWithNames
