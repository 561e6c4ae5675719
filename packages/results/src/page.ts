import type { Chart } from './charts/chart.ts';

/** A result as people read it. The terminal, report.html and the web page each render this one model. */
export interface Page {
  title: string;
  subtitle?: string;
  sections: Section[];
}

export interface Section {
  title: string;
  /** Labels with their values. */
  facts?: [label: string, value: string][];
  /** The first column is text and the rest are figures, unless `textColumns` says how many are text. */
  table?: { head: string[]; rows: string[][]; textColumns?: number };
  notes?: string[];
  charts?: Chart[];
  /** Too long for a terminal. */
  detail?: boolean;
}
