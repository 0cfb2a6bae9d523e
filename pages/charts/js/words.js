// The glossary. docs/guide.md holds the same table, which `make docs` copies there.
// A word is explained wherever it stands, in the plural too. Commas part its other names.

export const WORDS = `
| Word | Symbol | Meaning |
|---|---|---|
| ball | | All the distributions that a budget allows. They lie around the model |
| bound | | A number that the true mean loss cannot exceed. The smaller it is, the more it says, and the tighter it is called |
| bounded | | A loss is bounded if it has a largest possible value |
| budget | ρ | The largest divergence from the model that you allow. It says how wrong the model may be |
| certificate | | A number that the true risk stays below, unless the data were unlucky. The chance of that is at most ε |
| chance to copy | s | The chance that an observation only repeats the one before. Above 0, the data are not independent, and so tell less |
| charge | f | What a divergence adds for an outcome whose ratio is t. It is f(t), and f(1) = 0. It may be negative, but its mean under the model never is |
| clip, clipped, clipping | M | To clip a loss at M is to count every loss above M as M |
| closed form | | A bound for which the best λ or the best c was found by hand |
| conjugate | f* | A second function that is made from f. At a slope s, f*(s) is the largest value of st − f(t) over t ≥ 0 |
| convex | | A convex curve bends upwards, as a bowl does. A concave one bends downwards |
| curvature | f″(1) | How sharply f bends at t = 1. A divergence with twice the curvature charges twice as much for a small change |
| density, densities | | A curve whose height says how likely the values near each point are. The whole area under it is 1, although its height may exceed 1 |
| df | | The shape of a Student t distribution, short for degrees of freedom. The smaller it is, the heavier the tails are |
| distribution | | The possible values of a random quantity, together with how likely each is |
| divergence, f-divergence | D | A number that says how much two distributions differ. It is 0 if they are equal. It is the mean of a charge f(t) under the model |
| empirical risk | r | A predictor's mean loss on the data that you have |
| entropic value at risk | | A more cautious measure than the expected shortfall at the same level β. It is the worst-case mean under KL, with the budget −ln(1 − β) |
| expected shortfall, shortfall | | At the level 95%, the mean of the worst 5% of the losses |
| exponential divergence | | The divergence with the charge f(t) = eᵗ − e, which is steeper than any power |
| exponential moment | | The mean of e to the power λh, for some λ > 0. That grows so fast with the loss h that its mean is infinite unless the tail is light |
| Hellinger | | Squared Hellinger is the divergence with the charge f(t) = 1 − √t. It is never above 1 |
| Jeffreys | | The divergence that is KL plus reverse KL |
| Jensen–Shannon, Lin | | Jensen–Shannon is the mean KL of the two distributions from their half-and-half mixture. Lin is the same with other shares |
| KL, Kullback–Leibler | | The best-known divergence. Its charge is f(t) = t log t |
| log scale | | On such an axis, equal steps multiply the value by equal factors, as in 1, 10, 100 |
| loss, losses | h | A random cost, such as an insurance claim or the error of a forecast. A negative loss is a gain |
| margin | | What a certificate adds to the empirical risk, to make it safe |
| median | | The value that half of the outcomes lie below |
| mismatch | | The charge for an outcome, times the model's density there |
| mixture | | A distribution that draws from one of several others, which is picked by chance |
| model | π | The distribution that you assume. The letter is pi, and here it is not the number 3.14 |
| moment | | The moment of order q is the mean of the q-th power of the loss. A heavy tail makes the higher moments infinite |
| normal | | The usual bell-shaped distribution. Its tails are light |
| one-sided, two-sided | | A one-sided bound says only that the true risk is not much higher than the empirical one. A two-sided one also says that it is not much lower |
| optimum, optima | | The lowest bound over all λ and c. It equals the mean loss of the worst case |
| outcome | x | One of the values that a random quantity can take |
| PAC-Bayes | | A method that bounds how well a forecast will do on new data. PAC stands for "probably approximately correct" |
| paper | | Antoine Picard-Weibel and Benjamin Guedj, On change of measure inequalities for f-divergences, arXiv 2202.05568, version 1, 2022 |
| Pareto | | A distribution with a heavy tail. Under Pareto(3), the chance of a value above x is 1/x³ |
| Pearson χ², χ² | | Pearson's chi-squared is the divergence with the charge f(t) = (t − 1)² |
| posterior | ν | The weights that you give to the predictors after you have seen the data |
| power p, power divergence | p | The divergence whose charge grows as t to the power p. The larger p is, the heavier the tails that it copes with |
| predictor | θ | A rule that makes a forecast. Here it is one number, which is the forecast itself |
| prior | π | The weights that you give to the predictors before you see the data |
| prior's offset, prior's width | μ, w | How far the prior's middle lies from the median of the observed value Y, and how wide the prior is. The unit is the length of the range that holds the middle half of Y's values |
| ratio | t | How many times as likely an outcome is under the truth as under the model |
| refined form | | A second formula for the bound, which holds only for some divergences. It is never above the usual formula, which is called the plain form |
| reverse KL | | KL with the two distributions swapped. Its charge is f(t) = −log t |
| reverse Pearson | | Pearson χ² with the two distributions swapped |
| sample | | Some values that were drawn from a distribution, such as the rows of a file |
| Student t | | A bell-shaped distribution with heavy tails. Student t(5) has the shape df = 5 |
| sub-Gaussian | | A loss is sub-Gaussian if its tails are no heavier than those of a normal distribution |
| tail | | The rare, extreme values of a distribution. It is heavy if their chance falls only slowly as they grow |
| tail index | α | Under the tail index α, the chance of a loss above x falls as x to the power −α. A smaller α means a heavier tail |
| tangent | | The straight line that touches a curve at one point, and has the curve's slope there |
| Theorem 1, Theorem 3, Table 1, Remark 7 | | A part of the paper by Picard-Weibel and Guedj, On change of measure inequalities for f-divergences, arXiv 2202.05568, version 1 |
| total variation | | The divergence that is the largest difference between the two chances of any event |
| true risk | R | A predictor's mean loss on new data |
| truth, true distribution | ν | The distribution that the outcomes really have. The letter is nu |
| uneven scale | | This axis is stretched in its middle and squeezed at its ends, so that both fit |
| value at risk | | At the level 95%, the least loss that is exceeded at most 5% of the time |
| variance | | The mean squared distance of a random quantity from its mean. Under a very heavy tail it is infinite |
| Vincze–Le Cam | | The divergence with the charge f(t) = (t − 1)²/(t + 1) |
| worst case, worst-case | ν* | The distribution within the budget that has the largest mean loss |
`;
