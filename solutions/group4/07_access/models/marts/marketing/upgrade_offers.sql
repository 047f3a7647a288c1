with subscribers as (

    select * from {{ ref('stg_billing__subscribers') }}

),

balances as (

    select * from {{ ref('subscriber_balances') }}

)

select
    subscribers.subscriber_id,
    subscribers.country
from subscribers
inner join balances on subscribers.subscriber_id = balances.subscriber_id
where subscribers.plan = 'basic_monthly' and not balances.has_open_invoices
