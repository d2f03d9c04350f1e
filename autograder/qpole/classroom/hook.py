"""What a course's `nbgrader_config.py` calls."""

from qpole.classroom.locations import READ_BY_QPOLE


def install() -> None:
    """Send nbgrader's commands and formgrader's buttons through qpole."""
    if not READ_BY_QPOLE.get():  # our own commands need none of this, and it is slow to import
        from qpole.classroom.formgrader.wrapping import wrap_nbgrader

        wrap_nbgrader()
