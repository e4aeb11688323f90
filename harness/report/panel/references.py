"""The phrases and references of the methods paragraph in a panel's report."""

REFERENCES = {
    "Ambroise and McLachlan 2002": "Ambroise C, McLachlan GJ (2002). Selection bias in gene "
    "extraction on the basis of microarray gene-expression data. Proc Natl Acad Sci USA "
    "99:6562–6566.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. J R Stat Soc B "
    "57:289–300.",
    "Breiman 2001": "Breiman L (2001). Random forests. Mach Learn 45:5–32.",
    "Cortes and Vapnik 1995": "Cortes C, Vapnik V (1995). Support-vector networks. Mach Learn "
    "20:273–297.",
    "Cox 1972": "Cox DR (1972). Regression models and life-tables. J R Stat Soc B 34:187–220.",
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas "
    "under two or more correlated receiver operating characteristic curves: a nonparametric "
    "approach. Biometrics 44:837–845.",
    "Fleuret 2004": "Fleuret F (2004). Fast binary feature selection with conditional mutual "
    "information. J Mach Learn Res 5:1531–1555.",
    "Geman et al. 2004": "Geman D, d'Avignon C, Naiman DQ, Winslow RL (2004). Classifying gene "
    "expression profiles from pairwise mRNA comparisons. Stat Appl Genet Mol Biol 3:Article 19.",
    "Golub et al. 1999": "Golub TR, Slonim DK, Tamayo P, et al. (1999). Molecular classification "
    "of cancer: class discovery and class prediction by gene expression monitoring. Science "
    "286:531–537.",
    "Guyon et al. 2002": "Guyon I, Weston J, Barnhill S, Vapnik V (2002). Gene selection for "
    "cancer classification using support vector machines. Mach Learn 46:389–422.",
    "Hanley and McNeil 1982": "Hanley JA, McNeil BJ (1982). The meaning and use of the area under "
    "a receiver operating characteristic (ROC) curve. Radiology 143:29–36.",
    "Harrell et al. 1982": "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). Evaluating "
    "the yield of medical tests. JAMA 247:2543–2546.",
    "Kononenko 1994": "Kononenko I (1994). Estimating attributes: analysis and extensions of "
    "RELIEF. In: Machine Learning: ECML-94, 171–182.",
    "Ledoit and Wolf 2004": "Ledoit O, Wolf M (2004). A well-conditioned estimator for "
    "large-dimensional covariance matrices. J Multivar Anal 88:365–411.",
    "Meinshausen and Bühlmann 2010": "Meinshausen N, Bühlmann P (2010). Stability selection. "
    "J R Stat Soc B 72:417–473.",
    "Nadeau and Bengio 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization error. "
    "Mach Learn 52:239–281.",
    "Paul et al. 2008": "Paul D, Bair E, Hastie T, Tibshirani R (2008). “Preconditioning” for "
    "feature selection and regression in high-dimensional problems. Ann Stat 36:1595–1618.",
    "Peng et al. 2005": "Peng H, Long F, Ding C (2005). Feature selection based on mutual "
    "information: criteria of max-dependency, max-relevance, and min-redundancy. IEEE Trans "
    "Pattern Anal Mach Intell 27:1226–1238.",
    "Platt 1999": "Platt JC (1999). Probabilistic outputs for support vector machines and "
    "comparisons to regularized likelihood methods. In: Advances in Large Margin Classifiers. MIT "
    "Press, 61–74.",
    "Pudil et al. 1994": "Pudil P, Novovičová J, Kittler J (1994). Floating search methods in "
    "feature selection. Pattern Recognit Lett 15:1119–1125.",
    "Simon et al. 2011": "Simon RM, Subramanian J, Li MC, Menezes S (2011). Using cross-validation "
    "to evaluate predictive accuracy of survival risk classifiers based on high-dimensional data. "
    "Brief Bioinform 12:203–214.",
    "Smyth 2004": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Stat Appl Genet Mol Biol 3:Article 3.",
    "Tibshirani 1996": "Tibshirani R (1996). Regression shrinkage and selection via the lasso. "
    "J R Stat Soc B 58:267–288.",
    "Tibshirani et al. 2002": "Tibshirani R, Hastie T, Narasimhan B, Chu G (2002). Diagnosis of "
    "multiple cancer types by shrunken centroids of gene expression. Proc Natl Acad Sci USA "
    "99:6567–6572.",
    "Wilson 1927": "Wilson EB (1927). Probable inference, the law of succession, and statistical "
    "inference. J Am Stat Assoc 22:209–212.",
    "Yu and Liu 2004": "Yu L, Liu H (2004). Efficient feature selection via analysis of relevance "
    "and redundancy. J Mach Learn Res 5:1205–1224.",
    "Zou and Hastie 2005": "Zou H, Hastie T (2005). Regularization and variable selection via the "
    "elastic net. J R Stat Soc B 67:301–320.",
}
"""Each full reference, by its citation in the text."""

PHRASES = {
    "selector": {
        "recommended": "greedy forward selection on the sum of two criteria: the separation of the "
        "classes in regularised Mahalanobis distance, and minimum redundancy with maximum "
        "relevance (Peng et al. 2005)",
        "all": "keeping every feature",
        "cmim": "conditional mutual information maximisation (Fleuret 2004)",
        "elastic-net": "the elastic net (Zou and Hastie 2005)",
        "fcbf": "the fast correlation-based filter (Yu and Liu 2004)",
        "forest": "their Gini importance in a random forest (Breiman 2001)",
        "forward-ridge": "forward selection for ridge regression",
        "gene-pairs": "how their order within a sample differed between the classes, after "
        "top-scoring pairs (Geman et al. 2004)",
        "jmi": "forward selection on joint mutual information",
        "lasso": "the lasso (Tibshirani 1996)",
        "mrmr": "minimum redundancy with maximum relevance (Peng et al. 2005)",
        "rank-aggregation": "aggregating their ranks under several measures",
        "stability-selection": "stability selection (Meinshausen and Bühlmann 2010)",
        "svm-rfe": "recursive feature elimination with a linear SVM (Guyon et al. 2002)",
    },
    "measure": {
        "anova": "the F statistic of a one-way analysis of variance",
        "auc": "the area under each gene's ROC curve",
        "concordance": "each gene's concordance with the outcome",
        "cox-rank-score": "the score test of Cox's model on each gene's ranks",
        "cox-score": "the score test of Cox's model",
        "log-rank": "the log-rank test between each gene's upper and lower half",
        "moderated-t": "the moderated t statistic (Smyth 2004)",
        "mutual-information": "mutual information",
        "pearson": "Pearson's correlation",
        "relieff": "ReliefF (Kononenko 1994)",
        "signal-to-noise": "the signal-to-noise ratio (Golub et al. 1999)",
        "spearman": "Spearman's correlation",
        "symmetric-uncertainty": "symmetric uncertainty",
        "welch": "Welch's t statistic",
    },
    "strategy": {
        "genetic": "a genetic algorithm",
        "greedy": "a greedy search",
        "immune-clonal": "an immune clonal algorithm",
        "priority-queue": "a best-first search",
        "sffs": "sequential floating forward selection (Pudil et al. 1994)",
        "sfs": "sequential forward selection",
    },
    "regressor": {
        "cox-ridge": "proportional hazards regression with a ridge penalty (Cox 1972)",
        "knn": "nearest neighbours",
        "ridge": "ridge regression",
    },
    "classifier": {
        "gene-pairs": "weighted votes of all pairs of these genes, with equal priors",
        "knn": "nearest neighbours",
        "lda": "linear discriminant analysis with equal priors and a shrunken covariance matrix "
        "(Ledoit and Wolf 2004)",
        "linear-svm": "a linear support vector machine (Cortes and Vapnik 1995)",
        "logistic": "logistic regression with a ridge penalty",
        "naive-bayes": "Gaussian naive Bayes",
        "random-forest": "a random forest (Breiman 2001)",
        "rbf-svm": "a support vector machine with a Gaussian kernel (Cortes and Vapnik 1995)",
        "shrunken-centroids": "nearest shrunken centroids (Tibshirani et al. 2002)",
    },
}
"""By kind and name. Any other component is called by its name."""

PRECONDITIONING = (
    "greedy forward selection to reproduce the predictions of a ridge model on all genes "
    "(Paul et al. 2008)"
)
"""What `recommended` is for survival and quantities."""
