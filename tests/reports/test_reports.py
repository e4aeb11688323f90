import csv
import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from statistics import stdev
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from harness.report.cautions import list_result_findings
from harness.report.spreadsheet import to_csv
from harness.report.write import write_reports
from harness.store.record import Failure, MethodRecord, MetricRecord

pytestmark = pytest.mark.in_process

NAMES = ["<script>", "a|b", "_[red]", "$x_1$", "=1+1", "*a* `b` \\c", "&amp; 5% #1", "1. ![x](y)"]
SUITE = """
name = "small"
[protocol]
repeats = 1
[[datasets]]
name = "sonar"
source = "bundled:sonar"
[[methods]]
name = "anova"
measures = ["anova"]
sizes = [2, 10]
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links, self.ids = set(), [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("src", "href"))]
        self.links += [value[4:-1] for name, value in attributes if name == "clip-path"]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def report(tmp_path):
    def write(run):
        write_reports(run, tmp_path)
        return (tmp_path / "report.md").read_text("utf-8")

    return write


@pytest.fixture(scope="module")
def odd_names(make_run, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("odd")
    run = make_run({name: 0.6 + at / 25 for at, name in enumerate(NAMES)}, NAMES[:3], NAMES)
    run.attachments["panel"] = {
        "dataset": NAMES[0],
        "method": NAMES[1],
        "genes": [{"id": n, "name": n, "direction": n, "frequency": 0.5} for n in NAMES],
        "heat_map": {"samples": NAMES, "classes": NAMES, "values": [[*range(-4, 4)]] * 8},
    }
    write_reports(run, tmp_path)
    return tmp_path


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_names_stay_text_in_html_which_loads_nothing(odd_names):
    page = Page((odd_names / "report.html").read_text("utf-8"))
    assert set(NAMES) <= set(page.texts)
    assert not page.tags & {"script", "img"}
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert len(set(page.ids)) == len(page.ids)
    assert {link[1:] for link in page.links if link.startswith("#")} <= set(page.ids)


def test_names_stay_text_in_markdown(odd_names):
    source = (odd_names / "report.md").read_text("utf-8")
    page = Page(MarkdownIt().enable("table").render(source))
    assert set(NAMES) <= set(page.texts)
    assert not page.tags & {"script", "em", "ol", "a"}
    assert "$x" not in source.split("```")[0].replace("\\$", "")
    assert page.links and all((odd_names / link).is_file() for link in page.links)


def test_names_stay_text_in_charts(odd_names):
    for name in "1-script-scores", "1-script-features", "1-script-progress", "panel":
        texts = ElementTree.parse(odd_names / "figures" / f"{name}.svg").getroot().itertext()
        assert set(NAMES) <= set(texts)


def test_names_stay_text_in_csv(odd_names):
    inert = {name.replace("=", "'=") for name in NAMES}
    for file, column in ("scores", "method"), ("predictions", "sample"), ("selected", "name"):
        assert inert <= {row[column] for row in rows_of(odd_names / "exports" / f"{file}.csv")}
    row = ["-1", -0.5, "-1+A1", "@x", " =x", "\t1"]
    assert to_csv(row, []) == "-1,-0.5,'-1+A1,'@x,' =x,'\t1\r\n"


def test_names_stay_text_in_latex(odd_names):
    table = (odd_names / "exports" / "scores.tex").read_text("utf-8")
    for text in r"\textless{}script", r"a\textbar{}b", "{[}red{]}", r"\$x\_1\$", r"5\% \#1":
        assert text in table


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles(odd_names):
    paper = r"\documentclass{article}\begin{document}"
    paper += r"\input{exports/scores}\input{exports/methods}\end{document}"
    (odd_names / "paper.tex").write_text(paper)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=odd_names, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_summary_says_whether_a_lead_is_real(make_run, report):
    assert "is significantly better than “b”" in report(make_run({"a": 0.95, "b": 0.5}))
    assert "is not significantly better" in report(make_run({"a": 0.8, "b": 0.8}))


def test_six_data_sets_speak_for_themselves_and_not_for_others(make_run, report):
    text = report(make_run({f"m{at}": 0.4 + at / 12 for at in range(7)}, "abcdef"))
    assert "cannot reach 0.05" in text
    assert "not the best: “m0”" in text
    assert "at least 8 sets" in text


def test_every_score_of_the_paper_protocol_is_called_optimistic(make_run, report, tmp_path):
    text = report(make_run({"a": 0.9, "b": 0.6}, "xy", kind="paper"))
    assert "t-test" not in text
    files = [tmp_path / "exports" / "scores.tex", *tmp_path.glob("figures/*.svg")]
    for content in text.replace("the accuracy", ""), *(file.read_text("utf-8") for file in files):
        for line in content.splitlines():
            assert "accuracy" not in line or "optimistic" in line
    assert all("optimistic" in row["protocol"] for row in rows_of(tmp_path / "exports/scores.csv"))


def test_failed_and_unfinished_results_have_no_score(make_run, report, tmp_path):
    run = make_run({"a": 0.9, "broken": 0.9, "slow": 0.9})
    run.results[1].failures.append(Failure(0, 1, 2, "Boom\nTraceback: line 7"))
    for result, status in zip(run.results[1:], ["failed", "unfinished"], strict=True):
        result.done, result.status, result.score = result.done - 1, status, None
    text = report(run)
    assert "Traceback: line 7" in text
    assert "unfinished: 43 of 45 jobs" in text
    assert text.count(" so far)") == 1
    rows = rows_of(tmp_path / "exports" / "scores.csv")
    assert [(row["status"], row["score"]) for row in rows[1:]] == [
        ("failed", ""),
        ("unfinished", ""),
    ]


@pytest.mark.parametrize("datasets", ["x", "xy"])
def test_a_run_of_nothing_but_failures(make_run, report, datasets):
    run = make_run({"a": 0.9, "b": 0.9}, datasets)
    for result in run.results:
        result.done, result.folds, result.repeat_scores = 0, [], []
        result.status, result.score = "failed", None
        result.failures.append(Failure(0, 0, 0, "Boom"))
    assert "No method has a final score" in report(run)


@pytest.mark.parametrize(
    "settings", [{"kind": "paper", "folds": "loo"}, {"folds": "loo"}, {"folds": 2}]
)
def test_a_perfect_score_claims_no_certainty(make_run, report, settings):
    text = report(make_run({"a": 1, "b": 1}, "xy", repeats=1, **settings))
    assert "1.000" in text
    assert "1.000 to 1.000" not in text
    assert ("0.912 to 1.000" in text) == ("kind" not in settings)


def test_a_control_leads_the_summary_and_the_tests(make_run, report, tmp_path):
    run = make_run({"mine": 0.75, "good": 0.97, "poor": 0.4}, "xy", control="mine")
    text = report(run)
    assert "“mine” is significantly behind “good”. It is significantly ahead of “poor”." in text
    rows = [row for row in rows_of(tmp_path / "exports/tests.csv") if row["better"]]
    assert all("mine" in (row["better"], row["worse"]) for row in rows)
    assert {row["test"] for row in rows if not row["dataset"]} == {"pooled-t", "wilcoxon"}
    run.results[0].status, run.results[0].score = "failed", None
    assert "The control “mine” has no score on “x”" in report(run)


def test_sweeps_are_set_out_and_tested_size_by_size(make_run, report):
    skills = {"a-5": 0.7, "b-5": 0.7, "c-5": 0.3} | {
        f"{m}-{k}": 0.97 for m in "abc" for k in (9, 20)
    }
    run = make_run(skills, "xy")
    run.methods = [
        MethodRecord(m.name, m.spec, m.name[0], {"size": int(m.name[2:])}) for m in run.methods
    ]
    text = report(run)
    assert "With 5 features, 2 of 3 may be the best" in text
    table = text.partition("### 5 features")[2].partition("###")[0]
    assert "| Data set | Chance | a | b | c |" in table
    assert table.count("↓") == 2


def test_a_run_without_influence_says_what_it_lacks(make_run, report):
    run = make_run({"a": 0.95, "b": 0.5})
    assert "Corrected for being chosen" in report(run)
    run.results[0].influence = []
    text = report(run)
    assert "compare folds" in text
    assert "Corrected for being chosen" not in text


@pytest.mark.parametrize(
    ("value", "text"),
    [(12.3456, "12.346"), (0.04567, "0.0457"), (-2.5e-4, "-0.000250"), (3.456e-7, "3.46e-07")],
)
def test_a_score_with_units_keeps_three_digits(value, text):
    assert MetricRecord("rmse", low=0).format(value) == text
    assert MetricRecord("r2", high=1).format(value) == f"{value:z.3f}"
    assert MetricRecord("rmse", low=0).format(-1e-17) == "0.000"


def test_a_finding_is_one_sentence_for_all_data_sets(make_run):
    run = make_run(dict.fromkeys("abcde", 0.8), "stuvwxyz")
    for result in run.results[::5]:
        for fold in result.folds:
            fold.tied = 3
    (text,) = list_result_findings(run)
    assert text.startswith("“a” on “s”, “t”, “u”, “v” and 4 more: the cut fell")
    for result in run.results[::6]:
        for fold in result.folds:
            fold.tied = 3
    (text,) = list_result_findings(run)
    assert text.startswith("Some of “a”, “b”, “c”, “d” and “e”, on “s”, “t”, “u”, “v” and 4 more:")


def test_latex_has_sets_as_rows_every_metric_and_the_sd_on_request(make_run, tmp_path):
    run = make_run({f"method-{index}": 0.8 for index in range(12)}, "xy")
    run.suite.metrics.append(MetricRecord("other"))
    for result in run.results:
        result.metrics["other"] = 0.123
    write_reports(run, tmp_path, with_sd=True)
    text, first = (tmp_path / "exports/scores.tex").read_text(), run.results[0]
    spread = stdev(fold.score for fold in first.folds)
    assert rf"{first.score:.3f} $\pm$ {spread:.3f}" in text.partition("\nx & 0.500 & ")[2][:50]
    assert text.count("0.123") == 12 * 3
    assert "Part 3 of" in text
    labels = re.findall(r"\\label\{(.*?)\}", text)
    assert len(set(labels)) == text.count(r"\begin{table}")
    assert labels[:2] == ["tab:scores-accuracy", "tab:scores-accuracy:2"]
    assert "0.123" in (tmp_path / "report.md").read_text()


def test_shuffles_reuse_recovery_and_empty_subsets_are_shown(make_run, report):
    run = make_run({"a": 0.9}, shuffles=19)
    result = run.results[0]
    result.shuffled_scores = [0.5] * 19
    result.reused = True
    result.folds[1].selected.clear()
    run.datasets[0].relevant.extend(range(8))
    text = report(run)
    for expected in "0.500 (p = 0.050)", "0.3†", "In 1 fold, “a” selected nothing", "58%":
        assert expected in text


def test_a_sweep_is_one_line(make_run, report, tmp_path):
    run = make_run({"f-4": 0.6, "f-5": 0.9})
    for result in run.results:
        name = result.method.name
        result.method = MethodRecord(name, result.method.spec, "f", {"size": int(name[-1])})
    report(run)
    assert (tmp_path / "figures" / "size.svg").read_text().count("<title>f: ") == 2


def test_only_the_last_reports_own_figures_are_removed(make_run, report, tmp_path):
    report(make_run({"a": 0.9}, ["old"]))
    (tmp_path / "figures" / "1-mine.svg").write_text("mine")
    report(make_run({"a": 0.9}, ["new"]))
    assert {file.name.split("-")[1] for file in tmp_path.glob("figures/*")} == {"new", "mine.svg"}
    (tmp_path / "figures" / "1-new-features.svg").write_text("edited")
    report(make_run({"a": 0.9}, ["newer"]))
    assert [file.name for file in tmp_path.glob("figures/1-new-*")] == ["1-new-features.svg"]


def test_report_rebuilds_a_real_run_and_its_exports_agree(cli, tmp_path):
    from sklearn.metrics import f1_score

    (tmp_path / "suite.toml").write_text(SUITE)
    cli("run", "suite.toml", "--out", "run", "--workers", 1)
    folder = tmp_path / "run"
    page = (folder / "report.html").read_bytes()
    (folder / "report.html").unlink()
    cli("report", "run", "--figures", "pdf", "--figures", "png")
    assert (folder / "report.html").read_bytes() == page
    assert (folder / "figures" / "size.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "figures" / "size.png").read_bytes().startswith(b"\x89PNG")

    result = json.loads((folder / "results.json").read_text())["results"][0]
    rows = [r for r in rows_of(folder / "exports/predictions.csv") if r["method"] == "anova-2"]
    labels = [[row[column] for row in rows] for column in ("class", "predicted")]
    assert f1_score(*labels, average="macro") == pytest.approx(result["score"])
    for row in rows_of(folder / "exports" / "selected.csv"):
        if row["method"] == "anova-2":
            count = sum(row["feature"] in fold["selected"] for fold in result["folds"])
            assert float(row["frequency"]) == count / 5
    assert "holds no run" in cli("report", ".", status=2).stderr


def test_charts_neither_follow_nor_change_the_callers_settings(make_run, report, tmp_path):
    import matplotlib

    run, chart = make_run({"a": 0.9}), tmp_path / "figures" / "1-set-scores.svg"
    report(run)
    first = chart.read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        before = matplotlib.rcParams.copy()
        report(run)
        assert all(matplotlib.rcParams[key] == before[key] for key in before if key != "backend")
    assert chart.read_bytes() == first


def test_many_data_sets_get_few_charts(make_run, report, tmp_path):
    report(make_run({"a": 0.9, "b": 0.6}, [f"set{index}" for index in range(29)]))
    assert 0 < len(list(tmp_path.glob("figures/*"))) <= 5


def test_starting_a_run_imports_nothing_slow():
    code = "import sys, harness.report.write; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy.stats", "matplotlib", "numba", "sklearn"} & set(modules)
