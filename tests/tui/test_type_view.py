"""Data types on a terminal. Costs are those put in; offsets follow from the C layout rules of x86-64."""

import pytest

from support.scenes import PID, recording_of

SOURCE = """
struct point { int x, y; };
struct order { long id; struct point at; long last; };
struct wide { MANY long hot; };
void set_id(struct order *o) { o->id = 1; }
void set_y(struct order *o) { o->at.y = 1; }
void set_last(struct order *o) { o->last = 1; }
void set_hot(struct wide *w) { w->hot = 1; }
int main(void) { return 0; }
""".replace("MANY", "".join(f"long cold{i}; " for i in range(200)))


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE, "-O2", "-fcf-protection=none")  # each function starts with its store


@pytest.fixture
def recording(program):
    recording = recording_of(program, "page-faults")
    for function, count in {"set_id": 1, "set_y": 3, "set_last": 4, "set_hot": 2, "main": 10}.items():
        recording.sample(PID, program.at(function), count=count, period=10)
    return recording


@pytest.fixture
def order(screen, recording):
    return screen("annotate", "-i", recording, "--data-type=order").shows("struct order in prog")


def test_members_fold(order):
    order.shows("12.50 0 8 long int id;", "37.50 8 8 - struct point at {", "37.50 12 4 int y;")
    order.press("Down", "Down", "+").selects("+ struct point at {...};").shows(without="int y")
    order.press("Enter").shows("int y").press("Down", "C").selects("+ struct point at").press("E").shows(
        "int y"
    )


def test_members_sort_among_themselves_and_stay_selected(order):
    order.press("Down", "<").selects("id;").has_rows(
        "100.00 0 24 - struct order {",
        "50.00 16 8 long int last;",
        "37.50 8 8 - struct point at {",
        "37.50 12 4 int y;",
        "8 4 int x;",
        "};",
        "12.50 0 8 long int id;",
        "};",
    )
    order.selects("id;")


def test_tab_visits_fields_with_samples_and_keys_change_the_kind_of_cost(order):
    order.press("Tab", "Tab").selects("int y").press("p").selects("15.00").press("b").shows("global hits")
    order.press("t").selects("30 12 4").press("t").selects("3 12 4").press("BTab").selects("id;")


def test_enter_leads_from_a_field_to_the_instructions_that_touch_it(order):
    order.press("BTab").selects("last").press("Enter").shows("4 set_last movq")
    order.press("Enter").shows("set_last in prog").selects("movq $0x1,0x10(%rdi)")


def test_several_types_get_a_chooser_and_cold_fields_unfold(screen, recording):
    view = screen("annotate", "-i", recording, "--data-type")
    view.has_rows("40.00% prog struct order", "10.00% prog struct wide").press("Down", "Enter")
    view.shows("200 fields without samples").press("Down", "Enter").selects("cold0;")


def test_each_event_has_a_column(screen, program):
    recording = recording_of(program, "page-faults", "minor-faults")
    recording.sample(PID, program.at("set_id"), event=0, count=3)
    recording.sample(PID, program.at("set_id"), event=1, count=5)
    screen("annotate", "-i", recording, "--data-type", "-n").shows(
        "page-faults minor-faults", "3 5 0 8 long int id;"
    )


def test_keys_show_the_types_of_a_function_or_of_the_report(screen, recording):
    view = screen("annotate", "-i", recording, "set_y", size=(100, 24)).selects("movl")
    view.press("y").selects("at.y").press("y").shows("Code", without="Data Type")
    view.press("T").shows("struct order in prog", "100.00 12 4 int y;")
    screen("annotate", "-i", recording, "main").shows("main in prog").press("T").shows("Error")
    screen("report", "-i", recording).shows("set_y").press("T").shows("Choose one of 2 data types")
