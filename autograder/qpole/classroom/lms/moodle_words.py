"""The words of Moodle's language packs that cannot be told from their place in a file."""

STATUS = (
    "Status",
    "Statut",
    "Estado",
    "Stato",
    "Estat",
    "Stav",
    "Статус",
    "ステータス",
    "状态",
    "狀態",
)
GROUP = (
    *("Group", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep", "Grup", "Grupp", "Grupa"),
    *("Группа", "グループ", "小组", "群組"),
)
FULL_NAME = (
    *("Full name", "Vollständiger Name", "Nom complet", "Nombre completo", "Nome completo"),
    "Volledige naam",
)
LOGINS = (
    *("Username", "Anmeldename", "Nom d'utilisateur", "Nombre de usuario"),
    *("ID number", "ID-Nummer", "Matrikelnummer", "Numéro d'identification", "Número de ID"),
)
SCALE = ("Scale", "Skala", "Bewertungsskala", "Barème", "Escala", "Scala", "Schaal")
NO = ("no", "nein", "non", "não", "nee", "nej", "nei", "ne", "nie", "ei", "нет", "いいえ", "否")
# What stands for a name under blind marking, as `plain_name` gives it.
PARTICIPANT = (
    *("participant", "participante", "teilnehmer", "teilnehmerin", "partecipante", "deelnemer"),
    *("deltagare", "deltaker", "deltager", "uczestnik", "участник", "参加者"),
)
