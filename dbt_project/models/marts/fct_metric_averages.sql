{{ replaces('restated_days') }}

select
    {{ slice_key('matrices') }},
    averages.average,
    averages.precision,
    averages.recall,
    averages.f1,
    averages.f1_lower,
    averages.f1_upper,
    averages.class_count,
    case
        when averages.average in ('samples', 'hierarchical', 'ancestor_set') then 'observed'
        when averages.average = 'binary' then 'positive'
        when averages.average = 'dynamic' then 'pool'
        else matrices.class_set
    end as class_set,
    averages.is_low_support
from {{ ref('classwatch', 'kernel_slice_averages') }} as averages
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on averages.matrix_id = matrices.matrix_id
