"""The works that a methods paragraph cites."""

from collections.abc import Iterable

from earwitness.domain.document import Paragraph, Section

# By the words with which a method cites each.
_WORKS = {
    "Zrnic, 2023": (
        "Angelopoulos, A. N., Duchi, J. C., & Zrnic, T. (2023). PPI++: Efficient prediction-powered inference. "
        "arXiv:2311.01453."
    ),
    "Yekutieli": (
        "Benjamini, Y., & Yekutieli, D. (2001). The control of the false discovery rate in multiple testing "
        "under dependency. Annals of Statistics, 29(4), 1165–1188."
    ),
    "Dror, 2025": (
        "Calderon, N., Reichart, R., & Dror, R. (2025). The alternative annotator test for LLM-as-a-judge: How "
        "to statistically justify replacing human annotators with LLMs. arXiv:2501.10970."
    ),
    "Holm, 1979": (
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
        "Statistics, 6(2), 65–70."
    ),
    "Li et al., 2026": (
        "Li, Y., Venkit, P. N., Pruksachatkun, Y., & Wu, C.-S. (2026). InterviewSim: A scalable framework for "
        "interview-grounded personality simulation. arXiv:2602.20294."
    ),
    "Kim et al., 2024": (
        "Kim, E., Suk, J., Kim, S., Muennighoff, N., Kim, D., & Oh, A. (2024). LLM-as-an-Interviewer: Beyond static "
        "testing through dynamic LLM evaluation. arXiv:2412.10424."
    ),
    "Ivey et al., 2026": (
        "Ivey, J., Liang, A., Wang, A. Y. S., Mandell, M., Xiao, Z., & Field, A. (2026). InterviewPlayground: A "
        "validated simulation environment for evaluating AI interviewers. arXiv:2610.12023."
    ),
    "Cliff, 1993": (
        "Cliff, N. (1993). Dominance statistics: Ordinal analyses to answer ordinal questions. Psychological "
        "Bulletin, 114(3), 494–509."
    ),
    "Clopper": (
        "Clopper, C. J., & Pearson, E. S. (1934). The use of confidence or fiducial limits illustrated in the "
        "case of the binomial. Biometrika, 26(4), 404–413."
    ),
    "Cohen, 1960": (
        "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological Measurement, "
        "20(1), 37–46."
    ),
    "Cohen, 1968": (
        "Cohen, J. (1968). Weighted kappa: Nominal scale agreement with provision for scaled disagreement or "
        "partial credit. Psychological Bulletin, 70(4), 213–220."
    ),
    "Davidson, 1970": (
        "Davidson, R. R. (1970). On extending the Bradley-Terry model to accommodate ties in paired comparison "
        "experiments. Journal of the American Statistical Association, 65(329), 317–328."
    ),
    "Dice, 1945": (
        "Dice, L. R. (1945). Measures of the amount of ecologic association between species. Ecology, 26(3), 297–302."
    ),
    "Fleiss, 1971": (
        "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological Bulletin, 76(5), "
        "378–382."
    ),
    "Hillis, 2007": (
        "Hillis, S. L. (2007). A comparison of denominator degrees of freedom methods for multiple observer ROC "
        "analysis. Statistics in Medicine, 26(3), 596–619."
    ),
    "Thompson, 1971": (
        "Patterson, H. D., & Thompson, R. (1971). Recovery of inter-block information when block sizes are unequal. "
        "Biometrika, 58(3), 545–554."
    ),
    "Satterthwaite (1946)": (
        "Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance components. Biometrics "
        "Bulletin, 2(6), 110–114."
    ),
    "Gwet, 2014": "Gwet, K. L. (2014). Handbook of Inter-Rater Reliability (4th ed.). Advanced Analytics.",
    "Hautus, 1995": (
        "Hautus, M. J. (1995). Corrections for extreme proportions and their biasing effects on estimated "
        "values of d′. Behavior Research Methods, Instruments, & Computers, 27(1), 46–51."
    ),
    "Kish": "Kish, L. (1965). Survey Sampling. Wiley.",
    "Krippendorff, 2004": (
        "Krippendorff, K. (2004). Content Analysis: An Introduction to Its Methodology (2nd ed.). Sage."
    ),
    "Schuirmann, 1987": (
        "Schuirmann, D. J. (1987). A comparison of the two one-sided tests procedure and the power approach for "
        "assessing the equivalence of average bioavailability. Journal of Pharmacokinetics and "
        "Biopharmaceutics, 15(6), 657–680."
    ),
    "Shrout and Fleiss": (
        "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater reliability. "
        "Psychological Bulletin, 86(2), 420–428."
    ),
    "Welch, 1947": (
        "Welch, B. L. (1947). The generalization of Student's problem when several different population "
        "variances are involved. Biometrika, 34(1/2), 28–35."
    ),
    "Wilson interval": (
        "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. Journal of "
        "the American Statistical Association, 22(158), 209–212."
    ),
}


def method_sections(paragraphs: Iterable[str]) -> tuple[Section, Section]:
    """Returns a section for the method, and one for the references that it cites."""
    texts = list(paragraphs)
    whole = "\n".join(texts)
    cited = sorted(work for words, work in _WORKS.items() if words in whole)
    return Section("Method", tuple(map(Paragraph, texts))), Section("References", tuple(map(Paragraph, cited)), level=2)
