export { type ForecastOptions, type ForecastResult, type ForecastSummary, forecast } from './forecast.ts';
