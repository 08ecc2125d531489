import json

from wuu_widgets import TURN_MIME_TYPE, TurnWidget


def test_what_a_notebook_saves_of_the_widget_is_small():
    assert len(json.dumps(TurnWidget("s1", "t1").get_state())) < 2000


def test_its_output_names_the_turn_without_the_widgets_state():
    data, _ = TurnWidget("s1", "t1")._repr_mimebundle_()
    assert data[TURN_MIME_TYPE] == {"session": "s1", "turn": "t1"}
