// Package e2e has the tests that drive Chromium. It has no code of its own.
//
// Each test starts its own server and its own Chromium, so tests share no cookies, storage, focus or clipboard, and
// they run in parallel. With -short, none of them runs.
//
// CHROMIUM names the browser, if it is not on PATH. SCREENSHOTS names a folder in which to save each audited screen.
// The audits of accessibility need axe-core, which `npm ci` installs in static.
package e2e
