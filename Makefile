.PHONY: run test check bench

# Pass a source and flags as in: make run ARGS="sandbox --size 640x360"
run:
	@scripts/set-up
	.venv/bin/voxca $(ARGS)

test:
	@scripts/set-up dev
	OMP_WAIT_POLICY=passive .venv/bin/pytest -q -n 2 --dist loadfile $(ARGS)

check:
	@scripts/set-up dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

bench:
	@scripts/set-up bench
	.venv/bin/python -m benchmarks $(ARGS)
