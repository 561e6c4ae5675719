import { setTimeout as sleep } from 'node:timers/promises';
import { Offer } from '@cloudtick/protocol';
import { expect, test } from 'vitest';
import { PRODUCT_VERSION } from '../version.ts';
import { findProcesses } from './offers.ts';

test('a process that starts while a question to a dying one goes unanswered is found', async () => {
  const offer = { process: 'successor', version: PRODUCT_VERSION, plugins: [], load: 0 };
  let answer;
  const request = async () => {
    if (answer) return answer;
    await sleep(1200);
    answer = Offer.encode(offer).finish();
  };
  const need = { component: 'scaler', plugins: [], patienceMs: 1000 };
  expect(await findProcesses({ connected: true, request }, need)).toEqual([offer]);
});
