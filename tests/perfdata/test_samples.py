"""The fields of a sample, and the events that samples belong to."""

import pytest

from support import FORMS, Branch, Event, Feature, Field, Read
from support.encoding import BRANCH_ANY, BRANCH_COUNTERS, BRANCH_HARDWARE_INDEX
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process, with_stacks

OPTIONAL_FIELDS = {
    "identifier": 100,
    "addr": 0x1234,
    "id": 100,
    "stream_id": 100,
    "cpu": 3,
    "raw": b"12345",
    "branch_stack": [Branch(LIBRARY, LIBRARY + 8, cycles=4)] * 3,
    "regs_user": {"ip": LIBRARY},
    "weight": 9,
    "weight_struct": (1, 2, 3),
    "data_src": 0x68100142,
    "transaction": 1,
    "regs_intr": {"ip": LIBRARY},
    "phys_addr": 0x5000,
    "cgroup": 1,
    "data_page_size": 4096,
    "code_page_size": 4096,
    "aux": b"trace",
}


def costs(tool, data):
    """Maps each event to the samples and period of each shared object."""
    tables = tool.tables(data, "--no-children", "--no-group", "--no-branch-stack", "-s", "dso")
    return {event: {row.dso: (row["Samples"], row["Overhead"]) for row in tables[event]} for event in tables}


@pytest.mark.parametrize("name", OPTIONAL_FIELDS)
def test_no_field_disturbs_the_others(reader, name):
    recording = one_process()
    more = {name: OPTIONAL_FIELDS[name], "callers": [LIBRARY + 16]}
    recording.sample(PID, LIBRARY, period=3, **more)
    recording.sample(PID, OTHER_LIBRARY, period=1, **more)
    assert costs(reader, recording) == {"cpu-clock": {"libone.so": (1, 75), "libtwo.so": (1, 25)}}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("extras", [0, BRANCH_HARDWARE_INDEX | BRANCH_COUNTERS])
def test_all_fields_may_be_present_at_once(hotlens, abc, tmp_path, form, extras):
    recording = with_stacks(abc, {})
    recording.events[0].branch_type = BRANCH_ANY | extras
    recording.events[0].read_format = Read.TIME_ENABLED | Read.TIME_RUNNING | Read.ID | Read.LOST
    fields = {name: value for name, value in OPTIONAL_FIELDS.items() if name != "weight"}
    for total in (5, 10):
        recording.sample(PID, abc.at("beta"), callers=[abc.at("main", 8)], counters=[total], **fields)
    assert hotlens.folded(recording.write(tmp_path / "data", **FORMS[form])) == {"app;main;beta": 2}


def test_without_a_period_field_each_sample_costs_the_events_period(reader):
    recording = one_process(Event(fields=Field.IP | Field.TID | Field.TIME, period=1000))
    recording.sample(PID, LIBRARY, count=7)
    assert "# Event count (approx.): 7000\n" in reader("report", "--stdio", "-i", recording).stdout


@pytest.mark.parametrize("identity", [Field.ID, Field.IDENTIFIER])
def test_events_print_in_attribute_order_and_not_at_all_without_samples(reader, identity):
    fields = Event().fields | identity
    recording = one_process(*(Event(name, fields) for name in ("cycles", "branches", "instructions")))
    recording.sample(PID, OTHER_LIBRARY, event=2, slot=3, count=2)
    recording.sample(PID, LIBRARY, event=0, slot=1)
    expected = [("cycles", {"libone.so": (1, 100)}), ("instructions", {"libtwo.so": (2, 100)})]
    assert list(costs(reader, recording).items()) == expected


def test_each_event_has_its_own_layout(reader):
    recording = one_process("cycles", "page-faults")
    recording.sample(PID, LIBRARY, event=0, callers=[LIBRARY + 9])
    recording.sample(PID, OTHER_LIBRARY, event=1, addr=LIBRARY, cpu=1)
    expected = {"cycles": {"libone.so": (1, 100)}, "page-faults": {"libtwo.so": (1, 100)}}
    assert costs(reader, recording) == expected


def test_an_event_without_a_recorded_name_is_named_by_its_code(reader):
    recording = one_process("page-faults")
    recording.features[Feature.EVENT_DESC] = None
    recording.sample(PID, LIBRARY)
    assert [event.split(":")[0] for event in reader.tables(recording)] == ["page-faults"]


@pytest.mark.parametrize("more", [Read(0), Read.TIME_ENABLED | Read.TIME_RUNNING, Read.LOST])
def test_a_group_member_costs_its_growth_and_no_growth_is_no_sample(reader, more):
    recording = one_process(Event("cycles", read_format=more), Event("instructions", read_format=more))
    recording.group(leader_samples=True)
    recording.sample(PID, LIBRARY, counters=[10, 30])
    recording.sample(PID, OTHER_LIBRARY, counters=[40, 30])
    recording.sample(PID, OTHER_LIBRARY, counters=[100, 40])
    assert costs(reader, recording) == {
        "cycles": {"libone.so": (1, 10), "libtwo.so": (2, 90)},
        "instructions": {"libone.so": (1, 75), "libtwo.so": (1, 25)},
    }


@pytest.mark.parametrize("form", FORMS)
def test_each_cpus_counter_grows_on_its_own(hotlens, tmp_path, form):
    recording = one_process("cycles", "instructions")
    recording.group(leader_samples=True)
    recording.sample(PID, LIBRARY, counters=[20, 20], slot=0)
    recording.sample(PID, LIBRARY, counters=[50, 50], slot=1)
    recording.sample(PID, OTHER_LIBRARY, counters=[50, 50], slot=0)
    path = recording.write(tmp_path / "data", **FORMS[form])
    assert costs(hotlens, path)["instructions"] == {"libone.so": (2, 70), "libtwo.so": (1, 30)}


def test_inherited_counters_grow_per_thread(hotlens):
    recording = one_process(Event("cycles", inherit=True), Event("instructions", inherit=True))
    recording.group(leader_samples=True)
    recording.fork(PID, PID, tid=PID + 1)
    recording.sample(PID, LIBRARY, counters=[20, 20])
    recording.sample(PID, OTHER_LIBRARY, counters=[60, 60], tid=PID + 1)
    recording.sample(PID, LIBRARY, counters=[40, 40])
    assert costs(hotlens, recording)["instructions"] == {"libone.so": (2, 40), "libtwo.so": (1, 60)}
