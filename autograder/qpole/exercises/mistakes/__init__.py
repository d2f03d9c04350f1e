"""The known mistakes of each lesson, as students write them."""
