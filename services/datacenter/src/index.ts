export { SimulatedDatacenter } from './simulated/datacenter.ts';
