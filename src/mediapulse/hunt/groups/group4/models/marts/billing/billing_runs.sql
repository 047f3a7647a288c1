with daily as (

    select * from {{ ref('daily_billings') }}

)

select
    issued_on,
    invoices = 0 as is_quiet,
    paid_share is not null as is_rated
from daily
