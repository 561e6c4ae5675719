// npm runs this after `npm ci`, before `npm pack`, and when the package is installed from git.
import { execSync } from 'node:child_process';

// npm hands its --global to the second npm that builds a clone, and the two then overwrite each other's files.
if (process.env.npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) {
  console.error(
    'npm cannot build a git URL during a global install. Use:\n  npm pack GIT_URL && npm install --global cloudtick-*.tgz',
  );
  process.exit(1);
}
execSync('npm run build', { stdio: ['ignore', process.stderr, 'inherit'] });
