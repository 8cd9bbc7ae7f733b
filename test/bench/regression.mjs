// Logistic regression, one weight at a time.

/**
 * Gives a weight for each column, and adds what they explain to `odds`, the rows' log-odds so far.
 * A column is { rows, values }. `ridge` shrinks every weight, and `lasso` leaves at 0 those that explain too little.
 */
export function regress(columns, targets, odds, { ridge, lasso, sweeps }) {
  const weights = new Float64Array(columns.length);
  for (let sweep = 0; sweep < sweeps; sweep++) {
    for (const [index, { rows, values }] of columns.entries()) {
      let [slope, curve] = [ridge * weights[index], ridge];
      for (let entry = 0; entry < rows.length; entry++) {
        const chance = 1 / (1 + Math.exp(-odds[rows[entry]]));
        slope += values[entry] * (chance - targets[rows[entry]]);
        curve += values[entry] ** 2 * chance * (1 - chance);
      }
      const free = weights[index] - slope / curve;
      const step = Math.sign(free) * Math.max(Math.abs(free) - lasso / curve, 0) - weights[index];
      weights[index] += step;
      if (step !== 0) for (let entry = 0; entry < rows.length; entry++) odds[rows[entry]] += step * values[entry];
    }
  }
  return weights;
}
