"""The Datasets page: releases and erasure."""
