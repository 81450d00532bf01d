"""Random Canvas and Moodle classes. Each submission is a file that holds its own, distinct score."""

import csv
import io
import re
from dataclasses import dataclass, field

FIRST = ["Ann", "Bo", "Zoe", "José", "Wei", "Mary-Jo"]
LAST = ["Lee", "Chan", "O'Neil", "van der Berg", "Wang", "李"]
TEAMS = ["Team_1", "Team 1", "Team_2", "Team 12", "team 2", "R&D", "A/B: C", "12", "Lab - 3", "Ann Lee",
         "Zoe Wang", "Die Kerne (ü)", 'The "Warps"']
HEADERS = {
    "en": ["Identifier", "Full name", "Email address", "Status", "Group", "Marker", "Grade",
           "Maximum Grade", "Marking workflow state", "Grade can be changed",
           "Last modified (submission)", "Last modified (grade)"],
    "de": ["ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Gruppe", "Bewerter/in",
           "Bewertung", "Bestwertung", "Status des Bewertungsworkflows",
           "Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)",
           "Zuletzt geändert (Bewertung)"]}
PARTICIPANT = {"en": "Participant ", "de": "Teilnehmer/in"}


@dataclass
class RandomClass:
    files: dict = field(default_factory=dict)
    worksheet: str = ""
    grade_column: int = 0
    own: dict = field(default_factory=dict)  # the LMS's id of each student: their score or None
    excused: set = field(default_factory=set)  # ids whose score may be listed instead of written


def full_names(random, count):
    return [f"{random.choice(FIRST)} {random.choice(LAST)}" for _ in range(count)]


def distinct_scores(random):
    return iter(random.sample(range(1, 101), 100))


def as_moodle_names_a_file(name):
    return re.sub(r"""[&<>"`|':\\/]""", "", name.replace("&", "&amp;").replace("_", " "))


def moodle_class(random):
    """Ids come from one small range, so that groups' and participants' collide."""
    made, scores = RandomClass(), distinct_scores(random)
    language = random.choice(list(HEADERS))
    layout = random.choice(["students", "students", "teams", "teams", "a copy for each member"])
    blind, markers = random.random() < 0.2, random.random() < 0.5
    ending = random.choice(["_assignsubmission_file/", "_assignsubmission_file_/",
                            "_assignsubmission_file_"])
    count = random.randint(2, 12)
    names = dict(zip(random.sample(range(1, 16), count), full_names(random, count)))
    teams = dict(zip(random.sample(TEAMS, 5), random.sample(range(1, 16), 5)))
    team_of = {id: random.choice(list(teams)) for id in names}
    made.own = dict.fromkeys(names)

    def hand_in(name, number, owners):
        if made.files and random.random() < 0.2:
            return
        score = next(scores) if random.random() < 0.9 else None
        made.files[f"{as_moodle_names_a_file(name)}_{number}{ending}mp_1_2_.cu"] = str(score)
        made.own.update(dict.fromkeys(owners, score))

    if layout == "teams":
        for team in dict.fromkeys(team_of.values()):
            hand_in(team, teams[team], [id for id in names if team_of[id] == team])
        used = list(map(as_moodle_names_a_file, set(team_of.values())))
        made.excused = {id for id, team in team_of.items() if team in names.values()
                        or used.count(as_moodle_names_a_file(team)) > 1}
    else:
        for id, name in names.items():
            shown = PARTICIPANT[language].strip() if blind else name
            hand_in(shown if layout == "students" else f"{team_of[id]}-{shown}", id, [id])

    # A worksheet may be filtered, so that some submissions have no row.
    listed = [id for id in names if random.random() < 0.9] or list(names)
    if layout == "teams":  # what the worksheet does not show, nobody could tell apart
        listed = list({*listed, *made.excused})
    made.own = {id: made.own[id] for id in listed}
    shown = [True, not blind, not blind, True, layout != "students", markers, True, True, markers,
             True, True, True]
    made.grade_column = sum(shown[:6])
    rows = [HEADERS[language]] + [
        [f"{PARTICIPANT[language]}{id}", names[id], f"u{id}@example.org", "Submitted", team_of[id],
         random.choice([*names.values(), ""]), "", "100.00", "In marking", "Yes",
         "Monday, 2 March 2026, 9:15 AM", "-"] for id in listed]
    text = io.StringIO()
    csv.writer(text).writerows([cell for cell, wanted in zip(row, shown) if wanted] for row in rows)
    made.worksheet = text.getvalue()
    return made


def canvas_class(random):
    made, scores = RandomClass(), distinct_scores(random)
    count = random.randint(2, 12)
    by_groups = random.random() < 0.3
    names = ([f"team_{n}" if random.random() < 0.5 else f"team{n}" for n in range(1, count + 1)]
             if by_groups else full_names(random, count))
    file_ids = iter(random.sample(range(500_000, 501_000), 50))
    for id, name in zip(random.sample([*range(1, 16), 2026, 408], count), names):
        score = made.own[id] = next(scores) if random.random() < 0.9 else None
        prefix = re.sub(r"\W", "", name).lower() + random.choice(["", "", "_LATE"])
        file = random.choice(["mp1.cu", "mp1-2.cu", "1_mp.cu", "20261234_mp1.cu", "2026_12_01.cu",
                              "a_7_8_b.cu"])
        made.files[f"{prefix}_{id}_{next(file_ids)}_{file}"] = str(score)
        if random.random() < 0.3:
            made.files[f"{prefix}_{id}_{next(file_ids)}_report.pdf"] = ""
        if re.search(r"_\d+$", prefix):
            made.excused.add(id)
    return made
