-- Under the names of F1's columns, so that the same code draws them.
with days as (
    select * replace (period_end - cast(ago as integer) as period_end)
    from report_views, range(366) as back (ago)
    where ago < if(slice_rank = 1, 366, 90)
),

areas as (
    {% for figure, name in {'roc_auc': 'ROC-AUC', 'average_precision': 'Average precision'}.items() %}
        {{ 'union all' if not loop.first }}
        select
            view_id, ago, '{{ name }}' as name,
            {{ figure }} as f1, {{ figure }}_lower as f1_lower, {{ figure }}_upper as f1_upper
        from days
        inner join fct_probability_metrics using ({{ slice_key }})
        where label = '*' and {{ figure }} is not null
    {% endfor %}
)

select view_id, name, {{ series }}
from areas
group by view_id, name
order by view_id, name desc
