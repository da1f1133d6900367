{{ replaces('restated_days') }}

with bins as (
    select
        *,
        min(tenth) over (partition by matrix_id, curve) > 0 as is_probability
    from {{ ref('classwatch', 'kernel_calibration') }}
)

select
    {{ slice_key('matrices') }},
    coalesce(classes.label, '*') as label,
    bins.tenth as bin,
    {{ ratio('bins.expected', 'bins.weight') }} as mean_probability,
    {{ ratio('bins.observed', 'bins.weight') }} as observed_share,
    bins.row_count
from bins
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on bins.matrix_id = matrices.matrix_id
left join {{ lookup('classes') }} as classes on bins.curve = classes.class_id
where matrices.is_pooled and bins.is_probability
