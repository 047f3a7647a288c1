with slots as (

    select * from {{ ref('fct_ad_impressions') }}

)

select
    strftime(date_trunc('week', impression_date), '%Y-%m-%d') as week_of,
    count(*) as slots,
    sum(impressions_count) as impressions
from slots
group by week_of
