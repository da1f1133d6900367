{{ no_rows({'model_name': 'text', 'level': 'integer', 'level_weight': 'float8'}) }}
