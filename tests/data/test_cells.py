"""A cell is a number, a number with an error, or a range; and some rows are no samples."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import hotpot
from hotpot.tables import numbers
from hotpot.tables.questions import Question

BASALT = {"SiO2": 50, "TiO2": 1.5, "Al2O3": 15, "FeOT": 10, "MgO": 8, "CaO": 11.5}
BASALT |= {"Na2O": 2.7, "K2O": 0.2}
WITH_ERRORS = "NII,NII_err,Ha,Ha_err,OIII,OIII_err,Hb,Hb_err\n"


def test_a_code_gets_one_answer_on_every_road(cli, saved):
    p, q = np.random.default_rng(0).normal(5, 1, (2, 200))
    hotpot.fit({"p": p, "q": q}, np.where(q > p, "a", "b"), "y = a*x + b").save("m.json")
    model, path = hotpot.load("m.json"), saved("p,q\n5.1,4.2\n9999,5.5\n")
    words = "p is 9999, like a code for a missing value"
    for table in (hotpot.read_table(path), pd.read_csv(path)):
        with pytest.raises(hotpot.InputError, match=words):
            model.predict(table)
        found = hotpot.classify(table, model)
        assert found[model.name].tolist() == ["b", None]
        assert words in found.reasons[model.name][1]
    assert words in cli("predict", "m.json", path).out.splitlines()[2]
    assert model.predict(hotpot.read_table(path, keep=9999)).tolist() == ["b", "b"]


def test_each_column_is_read_once_for_all_the_diagrams(saved, monkeypatch):
    read, real = [], numbers.read_cells
    monkeypatch.setattr(numbers, "read_cells", lambda *a, **k: read.append(a) or real(*a, **k))
    assert len(hotpot.classify(saved(pd.DataFrame([BASALT]).to_csv(index=False)))) > 5
    assert len(read) == len(BASALT)


def test_a_limit_is_a_range_in_a_file_and_in_a_frame(saved):
    path = saved("NII,Ha,OIII,Hb\n<3,300,100,100\n120,300,20,<60\n")
    for table in (path, pd.read_csv(path)):
        found = hotpot.classify(table, "bpt-nii", errors={"Ha": 3})
        assert found["bpt-nii"].tolist() == ["star-forming", None]
        assert "'star-forming', 'composite' or 'AGN'" in found.reasons["bpt-nii"][1]
        assert np.isnan(found.probabilities["bpt-nii"][1]).all()


@pytest.mark.parametrize(
    ("header", "flag"),
    [("l_Hb", "<"), ("Hb_flag", "<LOD"), ("Hb remark", "U"), ("H_beta_ul", "1"), ("", "<")],
)
def test_a_sign_in_a_column_of_its_own(classes, header, flag):
    text = f"NII,Ha,OIII,{header},Hb\n120,300,20,,60\n120,300,20,{flag},60\n"
    assert classes(text, "bpt-nii") == ["star-forming", None]


def test_a_failed_fit_with_a_huge_error_is_not_a_bright_line(classes):
    assert classes(WITH_ERRORS + "300,5,-542101,1916905,300,4,67,4\n", "bpt-nii") == [None]


def test_an_error_of_zero_that_is_found_is_missing(saved):
    found = hotpot.classify(saved("Ti,V,V_err\n6000,290,0\n6000,290,9\n"), "ti-v", errors="auto")
    assert np.isnan(found.probabilities["ti-v"][:, 0]).tolist() == [True, False]


def test_a_header_that_comes_again_in_another_order(classes):
    with pytest.raises(hotpot.InputError, match="line 4, with its columns in another order"):
        classes("id,Nb,Y\nA,5,10\nB,9,20\nid,Y,Nb\nC,100,2\n", "nb-y")


def test_a_mean_is_no_sample_in_any_source(tmp_path):
    p, q = np.random.default_rng(0).normal(5, 1, (2, 100))
    rows = pd.DataFrame({"id": [f"s{n}" for n in range(100)], "p": p, "q": q})
    foot = pd.DataFrame([["Mean", p.mean(), q.mean()], ["SD", 1, 1]], columns=list(rows))
    (frame := pd.concat([rows, foot], ignore_index=True)).to_parquet(tmp_path / "t.parquet")
    with pytest.warns(UserWarning, match="Left out 2 rows"):
        assert hotpot.enclose(frame, "ellipse", 0.8, features=("p", "q")).rows == 100
    described = pd.concat([rows[["p", "q"]], rows[["p", "q"]].agg(["mean", "std"])])
    with pytest.warns(UserWarning, match="Left out 2 rows"):
        assert hotpot.enclose(described, "ellipse", 0.8).rows == 100
    assert len(hotpot.read_table(tmp_path / "t.parquet")["p"]) == 100


def test_a_limit_is_asked_about_where_one_number_is_needed():
    table = {"p": [1, 2, 3, 4], "q": [1, 3, 2, 4], "w": ["<1", 1, 1, 1]}
    with pytest.raises(Question, match="limit of detection"):
        hotpot.fit(table, list("aabb"), "line", sample_weight="w")


def test_a_soil_that_is_not_plastic(classes):
    assert classes("LL,PL\n24,NP\n41,19\nNP,NP\n", "casagrande") == ["ML", "CL", "ML"]


def test_a_weak_line_is_a_limit_on_either_side_of_zero(classes):
    text = WITH_ERRORS + "0.1,1,300,3,400,3,100,3\n-0.1,1,300,3,400,3,100,3\n5,4,4,5,3,4,0.5,4\n"
    assert classes(text, "bpt-nii") == ["star-forming", "star-forming", None]
    assert classes(text, "bpt-nii", as_is=True)[2] == "AGN"


def test_a_negative_error_spoils_its_own_row(saved):
    path = saved(WITH_ERRORS + "30,1,300,3,40,3,100,3\n30,-1,300,3,40,3,100,3\n")
    found = hotpot.classify(path, "bpt-nii", errors="auto")
    assert found["bpt-nii"].tolist() == ["star-forming", None]
    assert "negative" in found.reasons["bpt-nii"][1]


def test_a_flagged_wise_magnitude_is_a_limit(classes):
    text = "w1mpro,w2mpro,w3mpro,ph_qual\n15,14,11,AAAU\n15,14,11,AAUU\n"
    assert classes(text, "wise-wedge") == ["AGN", None]
    text = "w1mpro,w2mpro,w3mpro,w3sigmpro\n15,14,11,0.1\n15,14,11,\n"
    assert classes(text, "wise-wedge") == ["AGN", None]


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("Ti,V (ppm)\n6000,290\n", {"V": "10%"}),
        ("Ti,V (ppm),V_err (%)\n6000,290,10\n", {"V": "V_err (%)"}),
        ("Ti,V (ppm),V_err (%)\n6000,290,10\n", "auto"),
        ("Ti,V,e_V\n6000,290,10%\n", "auto"),
        ("Ti,V,V 2sd\n6000,290,58\n", "auto"),
        ("Ti,V (ppm),V err (ppb)\n6000,290,29000\n", "auto"),
        ("Ti,V,±\n6000,290,29\n", "auto"),
        ("Ti,V\n6000,290 ± 29\n", "auto"),
        ("Ti,V,V 2sd\n6000,290,58\n", {"V": "V 2sd"}),
        ("Ti,V,V_ivar\n6000,290,0.001189\n", {"V": "V_ivar"}),
        ("Ti,V\n6000 ± 0.1,290 ± 29\n", "auto"),
        ("Ti,V,V_snr\n6000,290,10\n", {"Ti": 0, "*": "auto"}),
    ],
)
def test_one_error_in_many_forms(saved, text, errors):
    found = hotpot.classify(saved(text), "ti-v", errors=errors)
    chances = dict(zip(found.models["ti-v"].classes, found.probabilities["ti-v"][0], strict=True))
    assert chances["IAB"] == pytest.approx(norm(290, 29).sf(6000 / 20), abs=0.01)


# Rows and columns that are not what they seem


def test_a_laboratorys_limits_and_methods_are_no_samples(classes):
    head = "Analyte,Nb,Y\nUnit Symbol,ppm,ppm\nDetection Limit,0.2,0.5\nAnalysis Method,ICP,ICP\n"
    assert len(classes(head + "r1,4,28\nr2,40,60\n", "nb-y")) == 2


def test_a_mean_under_each_group_is_no_sample(classes, saved):
    text = "id,TiO2,V\na,1.2,315\nb,1.0,305\nMean,1.1,310\nSD,0.14,7.07\n"
    text += "c,2.8,250\nd,3.0,270\nMean,2.9,260\nSD,0.14,14.1\n"
    assert classes(text, "ti-v") == ["MORB", "IAB", "OIB", "OIB"]
    in_a_frame = hotpot.classify(pd.read_csv(saved(text)), "ti-v")["ti-v"]
    assert in_a_frame.tolist() == ["MORB", "IAB", None, None, "OIB", "OIB", None, None]


def test_a_row_of_zeros_is_no_soil(classes):
    assert classes("sand,clay\n40,20\n0,0\n", "usda-texture") == ["loam", None]


def test_a_maps_y_is_not_yttrium(classes):
    with pytest.raises(Question, match="coordinate"):
        classes("id,X,Y,Nb\na,12.51,40.2,8\n", "nb-y")


def test_sand_is_not_worked_out_past_gravel(saved):
    def sand(*rows):
        path = saved("\n".join(["Gravel %,Sand %,Silt %,Clay %", *rows, "50,,30,16\n"]))
        return hotpot.classify(path, "usda-texture").prepared["usda-texture"]["sand"][-1]

    assert sand("20,40,20,20") == pytest.approx(8)  # which is 4 of the 50 that are fine earth
    assert sand("20,40,40,20") == pytest.approx(54)
    assert np.isnan(sand())


def test_transferred_is_no_trace():
    rows = pd.DataFrame([BASALT | {"MgO": word} for word in ("transferred", "lost", "tr.")])
    silica = hotpot.classify(rows, "tas").prepared["tas"]["SiO2"]
    assert silica.tolist() == pytest.approx([50, 50, 5000 / 90.9])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('"GROUP","PROJ"\n"HEADING","PROJ_ID"\n"UNIT",""\n"DATA","1"\n', "AGS"),
        ("#GEFID= 1, 1, 0\n#COLUMN= 2\n#EOH=\n0.1 2.3\n", "GEF"),
    ],
)
def test_a_format_that_is_not_read_is_named(saved, text, words):
    with pytest.raises(hotpot.InputError, match=f"{words} file, which hotpot does not read"):
        hotpot.read_table(saved(text))


def test_a_misspelt_diagram_gets_a_suggestion(cli, saved):
    assert "'clarke'" in cli("classify", saved("a,b\n1,2\n"), "--diagram", "clark").err


@pytest.mark.parametrize("labels", [("1:10", "1:20", "1:40"), ("-1", "0", "1")])
def test_an_order_of_labels_that_look_like_other_things(cli, saved, labels):
    rows = "".join(f"{n},{n * 7 % 5},{labels[n // 10]}\n" for n in range(30))
    saved("", labels[1])  # a file of that name changes nothing
    done = cli("fit", "--no-cv", "--boundary", "line", "--order", *labels, saved("p,q,k\n" + rows))
    assert done.code == 0, done.err
