-- To be run on every server of the cluster `hotlens`. A host's samples and loads are on one shard.
CREATE DATABASE IF NOT EXISTS hotlens;

-- The columns of `hotlens export --format samples`, and the attempt that loaded the line.
CREATE TABLE IF NOT EXISTS hotlens.samples_local
(
    time UInt64,
    host String,
    comm String,
    pid Int32,
    tid Int32,
    cpu Int32,
    event String,
    cost UInt64,
    samples UInt64,
    build_ids Array(String),
    offsets Array(UInt64),
    objects Array(String),
    names Array(String),
    symbol_offsets Array(UInt64),
    marks Array(String),
    stack_end String,
    last_comm String,
    process_comm String,
    event_index UInt16,
    event_group Array(String),
    load_id UInt64
)
ENGINE = MergeTree
PARTITION BY intDiv(time, 86400000000000)
ORDER BY (host, time);

-- A row for each host of a recording, written once all its samples are in. Queries count the samples of
-- one such load for each recording, so neither a repeated nor an unfinished load adds anything.
CREATE TABLE IF NOT EXISTS hotlens.loads_local
(
    recording String, -- the SHA-256 of its bytes
    load_id UInt64,
    host String,
    host_count UInt32,
    first_time UInt64,
    last_time UInt64
)
ENGINE = MergeTree
PARTITION BY intDiv(last_time, 86400000000000)
ORDER BY recording;

CREATE TABLE IF NOT EXISTS hotlens.samples AS hotlens.samples_local
ENGINE = Distributed(hotlens, hotlens, samples_local, cityHash64(host));

CREATE TABLE IF NOT EXISTS hotlens.loads AS hotlens.loads_local
ENGINE = Distributed(hotlens, hotlens, loads_local, cityHash64(host));
