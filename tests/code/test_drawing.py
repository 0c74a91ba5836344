"""Which statements may be passed over."""

from citeark_engine._code.drawing import PythonDrawing


def test_saving_the_picture_that_a_function_gives_only_draws():
    script = "m = moments()\nfigure_of(m).write_image('a.png')\nprint(m)\n"
    assert PythonDrawing().drawing_statements(script) == [range(2, 3)]
