with placed as (
    select
        *,
        fp - negative * ahead as negatives_above,
        tp - positive * (1 - ahead) as positives_above,
        -- Rows that tie are flagged together. Otherwise a bin's positives are met half way, on average.
        case
            when is_tie or positive = 0 then {{ precision_of('tp', 'fp') }}
            else {{ precision_of('(tp - (positive - positive_squared / positive) / 2)', '(fp - negative * ahead)') }}
        end as precision
    from {{ ref('classwatch', 'kernel_curves') }}
    where curve >= 0
),

sums as (
    select
        matrix_id,
        curve,
        nullif(sum(positive), 0) as positives,
        nullif(sum(negative), 0) as negatives,
        sum(negative * positives_above) as ordered_pairs,
        sum(positive * precision) as precision_sum,
        {% for side, other in {'positive': 'negatives_above', 'negative': 'positives_above'}.items() %}
            sum({{ side }}_squared) as {{ side }}_moment_0,
            sum({{ side }}_squared * {{ other }}) as {{ side }}_moment_1,
            sum({{ side }}_squared * {{ other }} * {{ other }}) as {{ side }}_moment_2,
        {% endfor %}
        count(*) as bin_count
    from placed
    group by matrix_id, curve
),

areas as (
    select
        *,
        ordered_pairs / (positives * negatives) as roc_auc,
        ordered_pairs / negatives as mean_positives_above,
        negatives - ordered_pairs / positives as mean_negatives_above
    from sums
)

-- DeLong's variance, in its two parts: how the positives' places among the negatives vary, and the reverse.
select
    matrix_id,
    curve,
    positives,
    least(roc_auc, case when roc_auc is not null then 1 end) as roc_auc,
    precision_sum / positives as average_precision,
    {% for side, mean in {'positive': 'mean_negatives_above', 'negative': 'mean_positives_above'}.items() %}
        abs({{ side }}_moment_2 - 2 * {{ mean }} * {{ side }}_moment_1 + {{ mean }} * {{ mean }} * {{ side }}_moment_0)
        / power(positives * negatives, 2) as {{ side }}_variance,
        {{ ratio(side ~ 's * ' ~ side ~ 's', side ~ '_moment_0') }} as {{ side }}_rows,
    {% endfor %}
    bin_count
from areas
