with online_sales as (

    select * from {{ ref('stg_online_sales') }}

),

store_sales as (

    select * from {{ ref('stg_store_sales') }}

)

select
    'online' as channel,
    hour(sold_at) as hour_of_day,
    count(*) as sales
from online_sales
group by hour_of_day

union all

select
    'store' as channel,
    hour(sold_at) as hour_of_day,
    count(*) as sales
from store_sales
group by hour_of_day
