"""Tests of whether a change is more than noise, and the daily arrays that they work on."""
