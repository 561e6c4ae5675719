#!/usr/bin/env node
// Starts program.ts from the bytecode that the build saved, which halves the start-up. Under another
// version of Node, V8 sets the bytecode aside and compiles the text.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { Script } = process.getBuiltinModule('node:vm');

const file = new URL('program.js', import.meta.url);
const cachedData = readFileSync(new URL('program.bytecode', import.meta.url));
const program = new Script(readFileSync(file, 'utf8'), { filename: file.href, cachedData }).runInThisContext();
program(createRequire(file), (specifier: string) => import(specifier), file.href);
