import pytest

from citeark_engine._document import Word
from tests.support.documents import brief, inventory, paragraph


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The model reaches an accuracy of 82.1%.", "82.1 %"),
        ("It was reliable, t(40) = − 2.72, and accuracy was 0.72–0.90 across sites.", "-2.72; 0.72; 0.90"),
        ("The groups differed, F(1, 19) = 4,69, with a gain of 12,5 points.", "4.69; 12.5"),
        ("It is right in about 80% of cases and nearly 0.5 s faster than the 75% model.", "~80 %; ~0.5 s; 75 %"),
        ("The 3M^{TM} and the 780G™ sensors were off by 0.3 °C.", "0.3 °C"),
        ("The quartiles of the times are 1, 9 and 22.", "1; 9; 22"),
        ("Falls were rarer (appendix p 12), at 3.5% (appendix pp 4–6).", "3.5 %"),
        ("The best model—82% correct—won.", "82 %"),
        ("Scores fell from –5.5 to –3.1 (p < .001).", "-5.5; -3.1; <0.001"),
        ("The risk – 12% in all – was low.", "12 %"),
        ("The odds were 1.58 (95% confidence interval [CI], 0.89 to 2.27; P = 0.01).", "1.58 [0.89 2.27]; 0.01"),
        ("The gain was 24.7 percentage points (95% bootstrap CI, 21.8 to 27.7).", "24.7 [21.8 27.7] pp"),
        ("It was 0.4 (95% bias-corrected and accelerated CI 0.2–0.6).", "0.4 [0.2 0.6]"),
        ("It was 0.4 (89% highest posterior density interval: 0.2, 0.6).", "0.4 [0.2 0.6]"),
        ("It was 0.4 (95 per cent two-sided Wald confidence interval 0.2 to 0.6).", "0.4 [0.2 0.6]"),
        ("Sensitivity was 95% with a CI of 91 to 98.", "95 [91 98] %"),
        ("It helped (b = −0.4, 95% CI [−0.7, −0.1]).", "-0.4 [-0.7 -0.1]"),
        ("Death was rarer (HR 0·75, 0·60–0·90; p=0·002).", "0.75 [0.60 0.90]; 0.002"),
        ("It rose (OR 1.5, p = 0.03, 95% CI 1.1–2.0).", "1.5; 0.03; 1.1; 2.0"),
        ("The mean (SD) age was 45.2 (12.1) and 44 (9).", "45.2 ±12.1; 44 ±9"),
        ("It scores 28.4 (vs. 27.3), a 5σ gain.", "28.4; 27.3; 5 σ"),
        ("They were older (M = 23.4, SD = 3.1).", "23.4 ±3.1"),
        ("Of 12 345 adults, 190 (66%) declined.", "12345; 190; 66 %"),
        ("In the control group 45 patients died.", "45"),
        ("Of the genes that we analysed, 1998 showed selection.", "1998"),
        ("In 2019, 45 patients were seen, as Table 2, 3 and 4 show.", "45"),
        ("In Table 2, 45 patients are listed.", "45"),
        ("Allowing for missing data, 1855 (82.4%) were women.", "1855; 82.4 %"),
        ("The widths were alike (1.24 - 1.28) for all.", "1.24; 1.28"),
        ("Expression 2.5-fold above the control was seen in the 97th percentile.", "2.5 ×; 97"),
        ("Our algorithm (0.85) beats it by 2 percentage points.", "0.85; 2 pp"),
        ("The mass is (1.2 ± 0.3) × 10^{5} kg, as known^{12,13}.", "1.2e5 ±0.3e5 kg"),
        ("A prevalência foi de 6,6% (IC95% 5,0-8,5) entre 1.851 mulheres.", "6.6 [5.0 8.5] %; 1851"),
        ("Die Genauigkeit lag bei 82,1 % und 79,4 % (Tabelle 2, Abb. 3).", "82.1 %; 79.4 %"),
        ("准确率为82.1%，见表2。", "82.1 %"),
        ("It differed (P,0.001).", "0.001 unreadable"),
        ("All differed (all p 6 0.011).", "0.011 unreadable"),
        ("It drifts by 52.06 nA/°C at 28.6 µW.", "52.06 nA/°C; 28.6 µW"),
        ("The slope was \ufffd0.49 overall.", "0.49 unreadable"),
        ("The area was 274.8 min\ufffdmg overall.", "274.8 min\ufffdmg"),
        ("It warmed from 19.2^{◦}C to 35^{o}C, or by 4ºC, at 15^{∘}.", "19.2 °C; 35 °C; 4 °C; 15 °"),
        ("The lifetime was 90ps after 45Gy.", "90 ps; 45 Gy"),
        ("The rate was 1.1 (0.7–1.4) × 10^{−3} in 12 sites.", "1.1e-3 [0.7e-3 1.4e-3]; 12"),
        ("The scores were 0.85^{12} and 0.61^{a} for 24^{†} sites.", "0.85; 0.61; 24"),
        ("It declines steadily (.501 → .478).", "0.501; 0.478"),
        ("It was among the best (97^{th} percentile).", "97"),
        ("It began in Karachi (2) and 11,024 cases followed.", "11024"),
        ("All were treated (figure 1), 38 (51%) of whom were male.", "38; 51 %"),
        ("Three had a score of 1, and 10 had none.", "1; 10"),
        ("Errors fell from 12 to 0, while hits rose from 1 to 15.", "12; 0; 1; 15"),
        ("It shrank at high doses (from −3 to −1 on the log axis).", "-3; -1"),
        ("Only two left, and 1 patient died.", "1"),
        ("There was no effect, F < 1.", "<1"),
        ("It costs about USD 750 now.", "750"),
        ("It gave a 5- and 2-fold rise.", "5; 2 ×"),
        ("Foram 1.266 (29,1%) dos 4.412 artigos, entre os 12,5 e 88,1.", "1266; 29.1 %; 4412; 12.5; 88.1"),
        ("It rose (M_{self} = 0.44, 95% CI_{self} = [−0.04, 0.91]).", "0.44 [-0.04 0.91]"),
        ("They were young (M_{age} = 47.28, SD_{age} = 6.49).", "47.28 ±6.49"),
        ("They differed (v^{2}(2, N = 60) = 11.24).", "11.24"),
        ("School type: 71.2% of students were in small schools.", "71.2 %"),
        ("The target 95.5 was met.", "95.5"),
        ("We compare BERT 88.5, RoBERTa 90.2 and XLNet 89.1 here.", "88.5; 90.2; 89.1"),
        ("It is best using BERT (88.5) or Adam (4.1).", "88.5; 4.1"),
        ("We used Python 3.8 and obtained 0.85, with BLEU 27.3.", "0.85; 27.3"),
        ("It was found using Cox HR 1.5 as the cut.", "1.5"),
        ("It was large (F = 9.1**, p < .01).", "9.1; <0.01"),
        ("Vitamin D, as given, helped 45 of them (doi:10.1000/182).", "45"),
    ],
)
def test_results(sentence, expected):
    assert "; ".join(map(brief, inventory(sentence).measurements)) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "As Breiman (2001) and others (Li et al., 2019a; Wu 2020, 2021) showed [32, 33] in the 1990s.",
        "See Section 3.3, Eq. (17), Figs. 6B and 7, Tables 2–4, Appendix A.2, § 4.1 and p. 12.",
        "Data were collected between 2015 and 2019, from 3 March 2015 to May 12, 2019.",
        "We used Python 3.8, R version 4.0.2, NumPy 1.21.0, GPT-2, ResNet-50 and an Agilent 1200 pump.",
        "Code is at https://example.org/v2/3.5 and doi:10.1000/182.5, or from a12@example.org.",
        "Let x ∈ [0, 1] and f(2) = n − 1 for i = 1, ..., 10 with 2^{k} terms.",
        "In Experiment 2, type 2 diabetes and COVID-19 were studied on day 14 with 10-fold validation.",
        "We (1) read, (2) plan and (3) run, as others did (12, 15).",
        "Li A. A title. Behavioral Medicine, 38, 18–27. Wu B. JAMA 2012;307:704–12.",
        "We compare: 1) speed, 2) size, and 3) cost.",
        "Bars show the 95% CI of each mean.",
        "Accuracy 0.2 0.4 0.6 0.8 1.0",
        "^{1}Institute of Things, UMR 5293, 33000 Bordeaux, France",
        "Lake Studies, Virginia Tech University, 926 W Campus Dr., Blacksburg, CNRS UMR 5293, 57 Landshut Road",
        "Cognition 158 (2017) 208–214",
        "Proceedings of Machine Learning Research 225:52–81, 2023",
        "We saw greater 2023 wildfire exposure in all areas (see Sec 5.3).",
        "They met on July 5 - 10, 2020 (see Wang et al., 2023 for details, and Graph 3) about the APOE ɛ4 allele.",
        "The cycles 2005\ufffd2006 were used, as before [2\ufffd4].",
        "Received 12 June 2020; accepted 3 July 2020, pages 12–19",
        "3.2 Results on the second task",
        "We ran gcc 7.4.0; PyYAML 5.3; Jinja 2.11.1; and Gnuplot 5.2.",
        "It needs tqdm 4.62, Pillow 8.3 and NumPy 1.21.",
        "The packages were lme4 (1.1), brms (2.16) and loo (2.4).",
        "It needs xarray v0.16 and dask 2.30, or scipy==1.5.",
        "Trees were built using MEGA 5.0, and the Statistica 10.0 software, written in Python (3.9).",
        "Analyses were performed with IBM SPSS Statistics 26.0 and Image-J (version, 1.49v).",
        "See Figs. 2A and 3, Figure 4A, 4B, Claim 3.2 and Code 2, on page 170 of 174, under CC BY 4.0.",
        "There were 3-, 6- and 15-month visits of 18–64-year-old adults.",
        "Answers were scored from 0 to 10.",
        "Bars are means (*P < 0.05, **P < 0.01; ^{#}p < .001 against the control).",
        "Ali, A., Li, H., et al. (2006). Bottlenecks in 12 aphids. J. Virol. 80, 8345–8350.",
        "22. Zhao ZQ, Li B. Pain in 45 rats. Prog Neurobiol. 2008;85:355–375.",
        "Dalla Longa, F. and B. Zwaan, 2017: Goals for 1.5 °C. Energy, 113, 1559, doi:10.1016/j.renene.2017",
    ],
)
def test_what_reports_nothing(sentence):
    assert [m.printed for m in inventory(sentence).measurements] == []


@pytest.mark.parametrize("kind", ["heading", "figure", "formula", "code", "reference", "margin"])
def test_only_running_text_is_read(kind):
    assert inventory(paragraph("An accuracy of 82.1%", kind=kind)).measurements == ()


def test_back_matter_is_left_out_until_the_next_heading():
    headings = [paragraph(text, kind="heading") for text in ("7 Acknowledgements", "Appendix")]
    found = inventory(headings[0], "Paid 40% by a fund.", headings[1], "The error is 4%.")
    assert [m.value for m in found.measurements] == ["4"]


@pytest.mark.parametrize(
    ("heading", "is_read"),
    [
        ("2 Literature review", True),
        ("Reference standard", True),
        ("References and Notes", False),
        ("Funding sources", False),
    ],
)
def test_a_heading_that_only_begins_like_back_matter(heading, is_read):
    assert bool(inventory(paragraph(heading, kind="heading"), "It reached 99.2%.").measurements) == is_read


def test_the_quote_is_the_plain_sentence():
    (number,) = inventory("It works.^{3} As in Fig. 2 of Li et al. (2019), R^{2} was 5 × 10^{−3}. So.").measurements
    assert number.quote == "As in Fig. 2 of Li et al. (2019), R² was 5 × 10⁻³."
    assert number.quote[slice(*number.quote_span)] == number.printed == "5 × 10⁻³"


def test_an_endless_sentence_is_quoted_in_part():
    (number,) = inventory("word " * 500 + "reaches 82.1% " + "word " * 500).measurements
    assert len(number.quote) < 700
    assert number.quote[slice(*number.quote_span)] == "82.1%"


def test_a_number_after_a_page_break_is_on_its_own_page():
    words = (Word(5, 8, 3, (0.1, 0.9, 0.2, 0.95)), Word(12, 15, 4, (0.1, 0.1, 0.2, 0.15)))
    found = inventory(paragraph("From 1.5 to 2.5 it rose.", page=3, words=words)).measurements
    assert [(m.id, m.page, m.bbox) for m in found] == [("p3-b1n1", 3, words[0].bbox), ("p4-b0n2", 4, words[1].bbox)]


def test_a_paper_without_pages():
    (number,) = inventory(paragraph("No digits.", page=None), paragraph("It reaches 82.1%.", page=None)).measurements
    assert (number.id, number.page, number.bbox) == ("b2n1", None, None)


@pytest.mark.parametrize(
    ("sentence", "quantity"),
    [
        ("It reaches an accuracy of 82.1 here.", "proportion"),
        ("It reaches 0.82 F1 here.", "proportion"),
        ("Accuracy improved by 1.2 there.", "other"),
        ("It differed (p = 0.03).", "p_value"),
        ("We found 257 women there.", "count"),
        ("Training took 3.5 hours.", "time"),
        ("The half-life was 3.5 hours.", "other"),
        ("It needs 12 GB.", "memory"),
    ],
)
def test_quantity(sentence, quantity):
    assert [m.quantity for m in inventory(sentence).measurements] == [quantity]


@pytest.mark.parametrize(
    ("sentence", "settings"),
    [
        ("With a learning rate of 0.1 or 0.01 the error is 4.2%.", ["0.1", "0.01"]),
        ("With k = 5 it reaches 82.1% on the test set at 3.2 ms.", ["5"]),
        ("P < 0.05 was considered statistically significant.", ["0.05"]),
        ("The dropout rate was 12.5% among the students.", []),
    ],
)
def test_settings_are_flagged(sentence, settings):
    assert [m.value for m in inventory(sentence).measurements if "setting" in m.flags] == settings


def test_methods_hold_settings_down_to_their_subsections():
    found = inventory(
        paragraph("2 Materials and methods", kind="heading", level=1),
        paragraph("2.1 Samples", kind="heading", level=2),
        "We added 30 μL of buffer. This yielded 39 g.",
        paragraph("3 Uptake", kind="heading", level=1),
        "The peak was at 15 min.",
    )
    assert [m.value for m in found.measurements if "setting" in m.flags] == ["30"]


def test_a_sentence_ends_after_degrees_and_before_a_citation():
    found = inventory("The bias was 0.03°C. It was 0.5 before.[7, 9] Ours is 0.2.").measurements
    assert [number.quote for number in found] == ["The bias was 0.03°C.", "It was 0.5 before.[7, 9]", "Ours is 0.2."]
