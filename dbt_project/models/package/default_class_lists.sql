{{ no_rows({
    'class_list_id': 'integer', 'class_id': 'integer', 'reference_share': 'float8', 'reference_predicted_share': 'float8',
    'business_weight': 'float8', 'dynamic_weight': 'float8', 'explainability': 'float8',
}) }}
