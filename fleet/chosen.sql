-- The samples that a query asks for. Each shard answers the subquery from its own loads.
$hosts AND time >= $since AND time < $until AND $builds AND (host, load_id) IN
(
    SELECT host, min(load_id)
    FROM hotlens.loads_local
    WHERE $hosts AND last_time >= $since AND first_time < $until
    GROUP BY recording, host
)
