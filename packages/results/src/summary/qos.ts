import { formatNumber, formatShare } from '../format.ts';
import type { Section } from '../page.ts';
import type { Summary } from './summary.ts';

/** What a scheduler reports where the scenario has QoS. */
export interface QosFigures {
  satisfaction: number | null;
  fullySatisfiedShare: number | null;
  nodeUtilisation: number | null;
  loadBalance: number | null;
}

interface QosReport extends QosFigures {
  starts: number;
  nodes: number;
  weights: Record<string, number>;
}

/** The figures of all datacenters together; each is null where the run has no QoS. */
export function qosFigures(summary: Summary): QosFigures {
  const reports = reportsOf(summary);
  const mean = (figure: (report: QosReport) => number | null, by: 'starts' | 'nodes') => {
    const known = reports.filter((report) => figure(report) !== null);
    const count = known.reduce((sum, report) => sum + report[by], 0);
    return count > 0 ? known.reduce((sum, report) => sum + (figure(report) ?? 0) * (report[by] / count), 0) : null;
  };
  const nodeUtilisation = mean((report) => report.nodeUtilisation, 'nodes');
  // Jain's index is the squared mean over the mean square, so each report gives its mean square back.
  const meanSquare = mean(({ nodeUtilisation: use, loadBalance }) => use && (use * use) / (loadBalance ?? 1), 'nodes');
  return {
    satisfaction: mean((report) => report.satisfaction, 'starts'),
    fullySatisfiedShare: mean((report) => report.fullySatisfiedShare, 'starts'),
    nodeUtilisation,
    loadBalance: nodeUtilisation && meanSquare ? (nodeUtilisation * nodeUtilisation) / meanSquare : null,
  };
}

export function qosSections(summary: Summary): Section[] {
  const [report] = reportsOf(summary);
  if (!report) return [];
  const { satisfaction, fullySatisfiedShare, nodeUtilisation, loadBalance } = qosFigures(summary);
  const weights = Object.entries(report.weights).map(([name, weight]) => `${name} ${formatNumber(weight)}`);
  const facts: Section['facts'] = [
    ['Node utilisation', formatShare(nodeUtilisation)],
    ['Load balance', `${formatNumber(loadBalance)} (1 is even)`],
  ];
  if (satisfaction !== null) {
    const inFull = `${formatShare(fullySatisfiedShare)} of tasks in full`;
    facts.unshift(['User satisfaction', `${formatShare(satisfaction)}; ${inFull}`], ['Weights', weights.join(', ')]);
  }
  return [{ title: 'Quality of service', facts }];
}

function reportsOf({ actors }: Summary): QosReport[] {
  return Object.values(actors).flatMap(({ qos }) => (qos ? [qos as QosReport] : []));
}
