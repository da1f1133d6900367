{# Times as people and programs write them in files, which DuckDB alone is asked to read. #}

{# Also 20260301, and a spreadsheet's day number. #}
{% macro number_as_time(number, zone) -%}
    {% set digits = 'cast(cast(' ~ number ~ ' as bigint) as varchar)' %}
    case
        when {{ number }} between 20000101 and 21000101 then try_strptime({{ digits }}, '%Y%m%d')
        when {{ number }} between 2.00001e13 and 2.10001e13 then try_strptime({{ digits }}, '%Y%m%d%H%M%S')
        when {{ number }} between 36526 and 73050 then timestamp '1899-12-30' + to_seconds(round({{ number }} * 86400))
        else {{ epoch_as_time(number, zone) }}
    end
{%- endmacro %}

{% macro spelled_time(written, zone, is_month_first) -%}
    {% set text = 'trim(' ~ written ~ ')' %}
    {# Java and Go name the zone after its offset. #}
    {% set tidy -%}
        regexp_replace(
            replace(regexp_replace({{ text }}, '([+-][\d:]+|Z)(\[[^\]]*\]| [A-Z]{3,5}( m=\S+)?)$', '\1'), ',', '.'),
            ' ([+-]\d)', '\1'
        )
    {%- endset %}
    {# As in mail and HTTP headers, and in web servers' logs. #}
    {% set with_offset -%}
        try_strptime(
            regexp_replace({{ text }}, ' (GMT|UTC?)$', ' +0000'),
            ['%a, %d %b %Y %H:%M:%S %z', '%d %b %Y %H:%M:%S %z', '%d/%b/%Y:%H:%M:%S %z']
        )
    {%- endset %}
    coalesce(
        {{ text_as_time(written, zone) }},
        {{ number_as_time("try_cast(replace(" ~ text ~ ", ',', '.') as double)", zone) }},
        {{ text_as_time(tidy, zone) }},
        case
            when regexp_matches({{ text }}, '^\D*\d+[ /][A-Za-z].* ([+-]\d{4}|GMT|UTC?)$') then {{ wall_clock(with_offset, zone) }}
            when not {{ is_unclear_date(text) }} then {{ parsed_time(
                text,
                ['%d.%m.', '%d %b ', '%d %B ', '%d-%b-', '%b %d ', '%B %d '],
                ['%a %d %b %Y', '%A %B %d %Y', '%A %d %B %Y', '%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d', '%Y年%m月%d日']
            ) }}
            when {{ is_month_first }} then {{ ordered_time(text, '%m/%d/') }}
            else {{ ordered_time(text, '%d/%m/') }}
        end
    )
{%- endmacro %}

{% macro is_unclear_date(text) -%}
    regexp_matches({{ text }}, '^ *\d{1,2}[/-]\d{1,2}[/-]\d{2}')
{%- endmacro %}

{% macro ordered_time(text, order) -%}
    {{ parsed_time("replace(" ~ text ~ ", '-', '/')", [order], []) }}
{%- endmacro %}

{# %Y would take "26" for the year 26, so the two-digit form goes first. #}
{% macro parsed_time(text, before_a_year, whole_dates) -%}
    {% set dates = [] %}
    {% for start in before_a_year %}{% do dates.extend([start ~ '%y', start ~ '%Y']) %}{% endfor %}
    try_strptime(replace(replace({{ text }}, ', ', ' '), chr(8239), ' '), [
        {%- for date in dates + whole_dates %}
            {%- for clock in ['', ' %H:%M', ' %H:%M:%S', ' %H:%M:%S.%f', ' %I:%M %p', ' %I:%M:%S %p'] %}'{{ date }}{{ clock }}', {% endfor %}
        {%- endfor %}
    ])
{%- endmacro %}
