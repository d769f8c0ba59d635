// Package e2e tests the built program from outside, with real shells on real PTYs.
package e2e
