// Package browsertest tests the HTML report in headless Chromium. Its tests skip if that is not installed.
package browsertest
