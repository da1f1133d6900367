{% set number = class_averages().index %}

-- How far an average's F1 moves when a class gains one hit, one false positive or one miss.
with terms as (
    select
        classes.matrix_id,
        classes.class_id,
        classes.average_number,
        classes.tp_squared,
        classes.fp_squared,
        classes.fn_squared,
        case when classes.average_number = {{ number('micro') }} then scores.f1 else classes.f1 end as f1,
        case
            when classes.average_number = {{ number('micro') }} then {{ ratio(1, 'scores.divisor') }}
            else {{ ratio('classes.weight', 'scores.divisor * (2 * classes.tp + classes.fp + classes.fn)') }}
        end as leverage,
        -- A true row also adds to its class's weight in the weighted average.
        case
            when classes.average_number = {{ number('weighted') }}
                then {{ ratio('classes.f1 - scores.f1', 'scores.divisor') }}
            else 0
        end as reweighting
    from {{ ref('kernel_class_weights') }} as classes
    inner join {{ ref('kernel_scores') }} as scores
        on classes.matrix_id = scores.matrix_id and classes.average_number = scores.average_number
),

slopes as (
    select
        *,
        2 * (1 - f1) * leverage + reweighting as per_tp,
        -f1 * leverage as per_fp,
        -f1 * leverage + reweighting as per_fn
    from terms
)

select
    matrix_id,
    class_id,
    {% for average in class_averages() %}
        {% set this_average = 'case when average_number = ' ~ loop.index0 ~ ' then' %}
        max({{ this_average }} per_tp end) as {{ average }}_per_tp,
        max({{ this_average }} per_fp end) as {{ average }}_per_fp,
        max({{ this_average }} per_fn end) as {{ average }}_per_fn,
        max(
            {{ this_average }}
            tp_squared * per_tp * per_tp + fp_squared * per_fp * per_fp + fn_squared * per_fn * per_fn end
        ) as {{ average }}_variance{{ ',' if not loop.last }}
    {% endfor %}
from slopes
group by matrix_id, class_id
