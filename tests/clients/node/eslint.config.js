import js from '@eslint/js';

export default [
  js.configs.recommended,
  {rules: {'eqeqeq': 'error', 'prefer-const': 'error'}},
  // tsc knows the browser's names, and checks them.
  {files: ['src/server/http/page/*.js'], rules: {'no-undef': 'off'}},
];
