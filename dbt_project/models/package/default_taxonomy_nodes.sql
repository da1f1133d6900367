{{ no_rows({
    'model_name': 'text', 'level': 'integer', 'class_id': 'integer', 'parent_class': 'integer', 'is_padding': 'boolean',
}) }}
