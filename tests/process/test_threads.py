"""Which name a thread had when it was sampled."""

from support import KERNEL_START, Event, Field, Recording
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process


def test_a_rename_applies_from_its_time_on(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY, count=2)
    recording.comm(PID, "renamed")
    recording.sample(PID, LIBRARY, count=3)
    assert reader.samples(recording, "comm") == {"app": 2, "renamed": 3}


def test_the_first_name_also_applies_to_earlier_samples(reader):
    recording = Recording()
    recording.sample(PID, LIBRARY, count=2)
    recording.comm(PID, "late")
    recording.sample(PID, LIBRARY)
    assert reader.samples(recording, "comm") == {"late": 3}


def test_time_decides_rather_than_the_order_in_the_file(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY, time=recording.now + 30)
    recording.comm(PID, "renamed", time=recording.now + 20)
    recording.sample(PID, LIBRARY, time=recording.now + 10, count=2)
    assert reader.samples(recording, "comm") == {"app": 2, "renamed": 1}


def test_equal_times_keep_the_order_in_the_file(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY, time=recording.now + 10, count=2)
    recording.comm(PID, "renamed", time=recording.now + 10)
    recording.sample(PID, LIBRARY, time=recording.now + 10)
    assert reader.samples(recording, "comm") == {"app": 2, "renamed": 1}


def test_without_times_the_order_in_the_file_decides(reader):
    recording = one_process(Event(fields=Field.IP | Field.TID, sample_id_all=False))
    recording.sample(PID, LIBRARY, count=2)
    recording.comm(PID, "renamed")
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/new.so")
    recording.sample(PID, LIBRARY)
    assert reader.samples(recording, "comm,dso") == {("app", "libone.so"): 2, ("renamed", "new.so"): 1}


def test_nameless_threads_are_named_by_number_and_thread_zero_is_swapper(reader):
    recording = Recording()
    recording.sample(7, LIBRARY, tid=8)
    recording.sample(0, KERNEL_START, count=2)
    assert reader.samples(recording, "comm") == {":8": 1, "swapper": 2}


def test_the_pid_key_groups_by_thread_and_shows_the_last_name(reader):
    recording = one_process()
    recording.fork(PID, PID, tid=101)
    recording.sample(PID, LIBRARY, tid=101)
    recording.comm(PID, "worker", tid=101)
    recording.sample(PID, LIBRARY, tid=101)
    recording.sample(PID, LIBRARY)
    assert reader.samples(recording, "pid") == {"100:app": 1, "101:worker": 2}


def test_a_fork_copies_the_name_and_the_maps_of_that_moment(reader):
    recording = one_process()
    recording.fork(200, PID)
    recording.comm(PID, "renamed")
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/parent.so")
    recording.mmap(200, OTHER_LIBRARY, 0x1000, "/missing/child.so")
    recording.sample(200, LIBRARY)
    recording.sample(PID, OTHER_LIBRARY, count=2)
    assert reader.samples(recording, "comm,dso") == {("app", "libone.so"): 1, ("renamed", "libtwo.so"): 2}


def test_a_fork_that_perf_made_up_copies_only_the_name(reader):
    recording = one_process()
    recording.fork(200, PID, synthesized=True)
    recording.sample(200, LIBRARY)
    assert reader.samples(recording, "comm,dso") == {("app", "[unknown]"): 1}


def test_threads_share_their_maps(reader):
    recording = one_process()
    recording.fork(PID, PID, tid=101)
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/plugin.so", tid=101)
    recording.sample(PID, LIBRARY)
    recording.sample(PID, LIBRARY, tid=102)
    assert reader.samples(recording, "dso") == {"plugin.so": 2}


def test_a_reused_pid_starts_afresh(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    recording.exit(PID)
    recording.comm(50, "shell")
    recording.fork(PID, 50)
    recording.sample(PID, LIBRARY, count=2)
    assert reader.samples(recording, "comm,dso") == {("app", "libone.so"): 1, ("shell", "[unknown]"): 2}


def test_a_thread_keeps_its_name_while_it_exits(hotlens):
    recording = one_process()
    recording.exit(PID)
    recording.sample(PID, LIBRARY)
    assert hotlens.samples(recording, "comm,dso") == {("app", "libone.so"): 1}
