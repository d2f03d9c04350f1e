"""The questions of the printed quizzes, one module a lesson. Only a quiz imports them."""
