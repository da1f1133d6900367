"""Things that really happen to logs. Each action changes the files, and notes in `meant` what it meant.

An action is taken only where docs/nightly.md says what it means: no edit touches a day that has begun to expire,
or the earliest day, and rows expire only after a run has seen them.
"""

import shutil
from itertools import count

import pandas as pd

from tests.history.stories import Story, dated
from tests.support import day, make_log

ROWS = 90
LOG_COLUMNS = ["prediction_id", "predicted_at", "true_label", "predicted_label", "model_version", "region"]
SETTINGS = {
    "taxonomy": "tree.csv",
    "reference": "train.csv",
    "class_weights": {"a": 3},
    "label_map": {"d": "c"},
    "shadow_versions": ["v2"],
    "zero_division": "exclude",
    "detail_days": 3,
}


def days_of(rows):
    return set(rows.predicted_at.dt.date)


class Writer(Story):
    """`meant` holds, by id, every row that should count. `undo` ends a state that lasts for one night."""

    def __init__(self, workspace, name, random, has_ids, has_ledger):
        super().__init__(workspace, name)
        self.random, self.has_ids, self.has_ledger = random, has_ids or has_ledger, has_ledger
        self.meant, self.labels, self.expiring, self.last_day = pd.DataFrame(), {}, set(), 0
        self.numbers, self.label_files, self.told = count(1), {}, {}
        self.undo, self.statuses, self.done = None, {"done"}, []
        self.is_batch_read = True
        if has_ledger:
            self.use_labels()

    def pick(self, choices):
        choices = list(choices)
        return choices[self.random.integers(len(choices))] if choices else None

    def draw(self, number, size=ROWS):
        seed = next(self.numbers)
        rows = make_log([number], size, seed=[seed, self.random.integers(1000)], model_version=["v1", "v2"])
        rows = rows.sort_values("predicted_at").assign(prediction_id=range(seed * 1000, seed * 1000 + size))
        rows["region"] = ["eu", "us"] * (size // 2)
        rows["true_label"] = rows.true_label.mask(self.random.random(size) < 0.3)
        return rows.set_index("prediction_id", drop=False).rename_axis(None)

    def mean(self, rows, without=()):
        self.meant = pd.concat([self.meant.drop([*rows.index, *without], errors="ignore"), rows])

    def shaped(self, rows):
        return rows[LOG_COLUMNS if self.has_ids else LOG_COLUMNS[1:]]

    def expected(self):
        late = self.meant.index.map(self.labels)
        rows = self.meant.assign(true_label=self.meant.true_label.where(late.isna(), late))
        return rows[rows.predicted_at.dt.year == 2026]

    def act(self, is_read):
        self.is_batch_read |= is_read
        if self.undo:
            if is_read:
                undo, self.undo, self.statuses = self.undo, None, {"done"}
                undo()
            return
        for action in self.choose(is_read):
            self.done.append(action.__name__)
            action()

    def choose(self, is_read):
        usual = [self.add_day, self.erase_rows, self.correct_rows, self.change_setting]
        usual += [self.add_labels, self.overwrite_labels, self.blank_labels] * self.has_ledger
        if is_read and self.random.random() < 0.6:
            return [self.pick([*self.upheavals(), *[self.expire_labels, self.unmount_labels] * self.has_ledger])]
        return [self.pick(usual), self.pick(usual)]

    def change_setting(self):
        for name in self.random.choice(list(SETTINGS), 2, replace=False):
            if self.settings.pop(name, None) is None:
                self.settings[str(name)] = SETTINGS[name]

    def add_labels(self, file=None):
        """New ones and corrections, for live and expired days alike."""
        number = next(self.numbers)
        ids = self.random.choice(self.meant.index, 40, replace=False)
        labels = pd.DataFrame({"prediction_id": ids, "true_label": self.random.choice(list("abce"), 40)})
        self.labels |= dict(labels.values)
        self.told |= {key: self.told.get(key, 0) + 1 for key in ids}
        self.put_labels(file or f"labels/{number}.csv", labels.assign(labeled_at=day(number)))

    def put_labels(self, file, labels):
        self.label_files[file] = labels
        self.is_batch_read &= file != "labels/batch.csv"
        self.write(file, labels)

    def overwrite_labels(self):
        if self.is_batch_read:
            self.add_labels("labels/batch.csv")

    def blank_labels(self):
        if file := self.pick(self.label_files):
            labels = self.label_files[file]
            is_blanked = labels.prediction_id.map(self.told).eq(1) & (self.random.random(len(labels)) < 0.5)
            for key in labels.prediction_id[is_blanked]:
                self.labels.pop(key, None)
            self.put_labels(file, labels.assign(true_label=labels.true_label.mask(is_blanked)))

    def expire_labels(self):
        if file := min(self.label_files, key=lambda file: self.label_files[file].labeled_at[0], default=None):
            del self.label_files[file]
            self.delete(file)

    def unmount_labels(self):
        if self.label_files:
            self.take_away("labels")

    def take_away(self, path, status="done"):
        """It returns as a copy, as from a backup."""
        here, away = self.folder / path, self.folder / "away"
        here.rename(away)
        self.statuses = {status}

        def bring_back():
            (shutil.copytree if away.is_dir() else shutil.copy)(away, here)
            self.delete("away")

        self.undo = bring_back


class DayFiles(Writer):
    """A file for each day and region. Some also hold late rows of the day before."""

    def start(self):
        self.files, self.wrong = {}, {}
        for _ in range(4):
            self.add_day()

    def upheavals(self):
        return [
            *(self.overwrite_under_new_names, self.convert, self.compact, self.wrong_clock, self.mend_clocks),
            *(self.expire_by_age, self.expire_by_file_time, self.expire_by_region),
            *(self.unmount_logs, self.unmount_region, self.corrupt_file, self.add_garbage),
        ]

    def put(self, rows, file=None, folder=None):
        file = (
            file
            or f"logs/{folder or rows.region.iloc[0]}/{next(self.numbers)}.{self.pick(['csv', 'parquet', 'jsonl'])}"
        )
        self.files.pop(file, None)
        self.files[file] = rows
        self.write(file, self.shaped(rows))
        return file

    def remove(self, files):
        for file in list(files):
            del self.files[file]
            self.delete(file)

    def main_day(self, file):
        return self.files[file].predicted_at.dt.date.mode()[0]

    def intact(self):
        first = min(map(self.main_day, self.files))
        return [f for f, rows in self.files.items() if not days_of(rows) & self.expiring and self.main_day(f) > first]

    def some_days_files(self):
        if not (file := self.pick(self.intact())):
            return []
        files = [own for own in self.files if self.main_day(own) == self.main_day(file)]
        return files if set(files) <= set(self.intact()) - self.wrong.keys() else []

    def add_day(self):
        before, self.last_day = self.last_day, self.last_day + self.pick([1, 1, 2, 12])
        rows = self.draw(self.last_day)
        if before and day(before) not in self.expiring and self.random.random() < 0.5:
            rows = pd.concat([rows, self.draw(before, 4)])
        self.mean(rows)
        for _, own in rows.groupby("region"):
            self.put(own)

    def without_a_few(self, file, most):
        rows = self.files[file]
        erasable = rows.index[rows.predicted_at.dt.date == self.main_day(file)].difference(
            self.wrong.get(file, pd.Series()).index
        )
        erased = self.random.choice(erasable, self.random.integers(1, most), replace=False)
        self.mean(rows[:0], without=erased)
        return rows.drop(erased)

    def erase_rows(self):
        if file := self.pick(self.intact()):
            self.put(self.without_a_few(file, 3), file)

    def correct_rows(self):
        if file := self.pick(self.intact()):
            rows = self.files[file].assign(true_label=self.random.choice(list("abcd"), len(self.files[file])))
            self.mean(rows)
            self.put(rows, file)

    def overwrite_under_new_names(self):
        for file in self.some_days_files():
            rows = self.without_a_few(file, 8)
            self.remove([file])
            self.put(rows)

    def convert(self):
        files = self.some_days_files()
        for file in files:
            self.put(self.files[file])
        self.undo = lambda: self.remove(files)

    def compact(self):
        if files := self.some_days_files():
            self.put(pd.concat([self.files[file] for file in files]).sort_values("predicted_at"), folder="all")
            self.undo = lambda: self.remove(files)

    def wrong_clock(self):
        """One row lands on a day of its own, and two on none."""
        if (file := self.pick(self.intact())) and file not in self.wrong:
            rows = self.files[file].copy()
            chosen = rows.index[rows.predicted_at.dt.date == self.main_day(file)][:3]
            self.wrong[file] = rows.predicted_at[chosen]
            rows.loc[chosen, "predicted_at"] = pd.to_datetime([str(day(-9)), "1970-01-01", "2200-01-01"])
            self.mean(rows)
            self.put(rows, file)

    def mend_clocks(self):
        for file in [file for file in self.intact() if file in self.wrong]:
            rows, right = self.files[file].copy(), self.wrong.pop(file)
            rows.loc[right.index, "predicted_at"] = right
            self.mean(rows)
            self.put(rows, file)

    def expire(self, files):
        if len(self.files) - len(files) >= 2 and not self.wrong.keys() & set(files):
            self.expiring |= {own for file in files for own in days_of(self.files[file])}
            self.remove(files)

    def expire_by_age(self):
        first = min(map(self.main_day, self.files))
        self.expire([file for file in self.files if self.main_day(file) == first])

    def expire_by_file_time(self):
        self.expire(list(self.files)[: self.random.integers(1, 4)])

    def expire_by_region(self):
        self.expire([file for file in self.files if "/eu/" in file and self.main_day(file) < day(self.last_day)])

    def unmount_logs(self):
        self.take_away("logs", "blocked")

    def unmount_region(self):
        if any("/us/" in file for file in self.files) and not all("/us/" in file for file in self.files):
            self.take_away("logs/us")

    def corrupt_file(self):
        file = self.pick(self.files)
        self.write(file, b"\xff\xfe\x00\x01")
        self.statuses, self.undo = {"quarantined"}, lambda: self.put(self.files[file], file)

    def add_garbage(self):
        self.write("logs/us/garbage.parquet", b"")
        self.add_day()
        self.statuses, self.undo = {"quarantined"}, lambda: self.delete("logs/us/garbage.parquet")


class Rolling(Writer):
    """One file or table with the latest rows, which may have plain dates."""

    def start(self):
        self.place, self.has_plain_dates = self.pick(["all.csv", "all.parquet", "table"]), self.random.random() < 0.5
        self.rows = pd.DataFrame()
        for _ in range(4):
            self.add_day()

    def upheavals(self):
        return [self.roll, self.roll, self.roll, self.wrong_clock, self.unmount, self.cut_off_line]

    def put(self, rows):
        self.rows, shaped = rows, self.shaped(dated(rows) if self.has_plain_dates else rows)
        if self.place == "table":
            self.write_table(shaped)
        else:
            self.write(f"logs/{self.place}", shaped)

    def some_rows(self, size):
        """Of a day that is whole, and does not come next after what may be a mere remnant."""
        when = self.pick(sorted(own for own in days_of(self.rows) if own.year == 2026)[2:])
        return self.random.choice(self.rows.index[self.rows.predicted_at.dt.date == when], size, False) if when else []

    def add_day(self):
        self.last_day += self.pick([1, 1, 2, 12])
        self.mean(rows := self.draw(self.last_day))
        self.put(pd.concat([self.rows, rows]))

    def erase_rows(self):
        self.mean(self.rows[:0], without=(erased := self.some_rows(2)))
        self.put(self.rows.drop(erased))

    def correct_rows(self):
        self.rows.loc[chosen := self.some_rows(20), "true_label"] = "b"
        self.mean(self.rows.loc[chosen])
        self.put(self.rows)

    def wrong_clock(self):
        self.rows.loc[chosen := self.some_rows(1), "predicted_at"] = pd.Timestamp("1970-01-01")
        self.mean(self.rows.loc[chosen])
        self.put(self.rows)

    def roll(self):
        self.add_day()
        self.put(self.rows[self.random.integers(1, min(2 * ROWS, len(self.rows) - ROWS)) :])

    def unmount(self):
        self.take_away("app.duckdb" if self.place == "table" else "logs", "blocked")

    def cut_off_line(self):
        self.add_day()
        if self.place == "all.csv":
            with (self.folder / "logs/all.csv").open("a") as file:
                file.write("2026-")
