{{ replaces('restated_days') }}

select
    {{ slice_key('matrices') }},
    matrices.level,
    levels.level_weight,
    nested.f1,
    nested.f1_lower,
    nested.f1_upper,
    flat.f1 as flat_macro_f1,
    flat.class_count as node_count
from {{ ref('classwatch', 'kernel_matrices') }} as matrices
inner join {{ lookup('taxonomy_levels') }} as levels
    on matrices.model_name = levels.model_name and matrices.level = levels.level
inner join {{ ref('classwatch', 'kernel_averages') }} as nested
    on matrices.matrix_id = nested.matrix_id and nested.average = 'level'
inner join {{ ref('classwatch', 'kernel_averages') }} as flat
    on matrices.matrix_id = flat.matrix_id and flat.average = 'macro'
