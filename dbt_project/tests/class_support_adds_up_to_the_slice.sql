{{ config(tags=['nightly']) }}

-- Classes are pooled through weeks and totals through days. Both ways must find the same rows.
select matrices.matrix_id
from {{ ref('classwatch', 'kernel_matrices') }} as matrices
left join {{ ref('classwatch', 'kernel_class_counts') }} as counts on matrices.matrix_id = counts.matrix_id
where not matrices.is_multilabel
group by matrices.matrix_id, matrices.row_count
having coalesce(sum(counts.true_rows), 0) <> matrices.row_count
