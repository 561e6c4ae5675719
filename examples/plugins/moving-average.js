// A forecaster. Try:
//   cloudtick run examples/shop.yaml --plugin examples/plugins/moving-average.js --set predictor.model=moving-average
export const forecaster = {
  name: 'moving-average',
  description: 'Expects the mean of the last few steps.',
  params: { steps: 3 },
  create: ({ steps }, { horizon }) => ({
    forecast({ values }) {
      const recent = values.slice(-steps);
      return new Array(horizon).fill(recent.reduce((sum, value) => sum + value, 0) / recent.length);
    },
  }),
};
