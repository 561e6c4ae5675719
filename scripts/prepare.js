// npm runs this after `npm ci`, before `npm pack`, and when the package is installed from git.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// A global install from git leaves the build tools out, and hands its --global to every npm that it starts.
const env = { ...process.env, npm_config_global: 'false', npm_config_location: 'project' };
if (!existsSync('node_modules/turbo')) execSync('npm ci --ignore-scripts --include=dev', { env, stdio: 'inherit' });
execSync('npm run build', { env, stdio: ['ignore', process.stderr, 'inherit'] });
